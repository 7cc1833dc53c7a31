#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace mayfly::detail {

class SqliteDatabase final : public Database {
 public:
  struct InMemory {};

  SqliteDatabase(const std::string& path, bool may_create);
  explicit SqliteDatabase(InMemory /*tag*/) : SqliteDatabase("in memory", ":memory:", /*may_create=*/true) {}

  /// Only name() may be called afterwards.
  void close();

  void run_script(const std::string& sql);

  /// Registers the SQL function `name(number)`, which calls `function` and returns true. `name` must be a literal.
  void define(const char* name, std::function<void(std::uint64_t)> function);

  void roll_back() noexcept;
  /// Checkpoints and truncates the WAL. Returns false instead of waiting for a reader.
  [[nodiscard]] bool try_checkpoint();
  /// By default, the last connection to close checkpoints the readable part of the WAL and deletes it.
  void keep_log_on_close(bool keeps);
  /// Replaces the contents of `other` with a snapshot of this database.
  void copy_to(SqliteDatabase& other);
  [[nodiscard]] bool is_read_only() const;
  /// Throws if the file has been deleted or replaced, since writes would then succeed and be lost.
  void require_in_place() const;

 private:
  class Statement;

  SqliteDatabase(std::string name, const char* location, bool may_create);
  std::unique_ptr<Cursor> open_cursor(const char* sql, std::span<const Value> values) override;
  void execute(const char* sql, std::span<const Value> values) override;
  sqlite3_stmt* prepare(const char* sql);
  void check(int status) const;

  bool is_open_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace mayfly::detail
