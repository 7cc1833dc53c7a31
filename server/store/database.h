#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace mayfly::detail {

/// An SQLite connection. Errors throw StoreError. Only one thread may use it at a time.
class Database {
 public:
  /// One execution of a statement. The bound values must outlive it.
  class Rows {
   public:
    [[nodiscard]] bool next();
    [[nodiscard]] std::uint64_t number(int column) const;
    /// Valid until next(). SQL NULL gives an empty string.
    [[nodiscard]] std::string_view bytes(int column) const;

   private:
    friend Database;
    Rows(Database& database, sqlite3_stmt* statement);
    void bind(int index, std::uint64_t number);
    void bind(int index, std::string_view bytes);

    Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  Database(const std::string& path, bool may_create);
  static Database in_memory();

  /// `sql` must be a string literal, since prepared statements are cached by its address. Strings are bound as blobs.
  template <class... Values>
  [[nodiscard]] Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepare(sql));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, values), ...);
    return rows;
  }
  template <class... Values>
  void run(const char* sql, const Values&... values) {
    for (Rows rows = query(sql, values...); rows.next();) {
    }
  }
  void run_script(const std::string& sql);
  /// The first column of the first row.
  [[nodiscard]] std::uint64_t number(const char* sql);

  /// Registers the SQL function `name(number)`, which calls `function` and returns true. `name` must be a literal.
  void define(const char* name, std::function<void(std::uint64_t)> function);

  void roll_back() noexcept;
  /// Checkpoints and truncates the WAL. Returns false instead of waiting for a reader.
  [[nodiscard]] bool try_checkpoint();
  /// By default, the last connection to close checkpoints the readable part of the WAL and deletes it.
  void keep_log_on_close(bool keeps);
  /// Replaces the contents of `other` with a snapshot of this database.
  void copy_to(Database& other);
  [[nodiscard]] bool is_read_only() const;
  /// Throws if the file has been deleted or replaced, since writes would then succeed and be lost.
  void require_in_place() const;
  /// Safe to print.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void refuse_damage(const std::string& cause) const;

 private:
  Database(std::string name, const char* location, bool may_create);
  sqlite3_stmt* prepare(const char* sql);
  void check(int status) const;

  std::string name_;
  bool is_open_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace mayfly::detail
