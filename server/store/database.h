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

/// A connection to SQLite that throws StoreError. One thread at a time may use it.
class Database {
 public:
  /// One run of a statement. What is bound must outlive it.
  class Rows {
   public:
    [[nodiscard]] bool next();
    [[nodiscard]] std::uint64_t number(int column) const;
    /// Valid until next(). Null is empty.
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

  /// `sql` is a literal, which is prepared once. Strings are bound as blobs.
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

  /// Lets statements call `name(number)`, which is always true. `name` is a literal.
  void define(const char* name, std::function<void(std::uint64_t)> function);

  void roll_back() noexcept;
  /// Moves all of the log into the main file, unless that would mean waiting for a reader.
  [[nodiscard]] bool try_to_empty_log();
  /// Otherwise the last connection to close moves what it can read of the log into the main file, and deletes it.
  void keep_log_on_close(bool keeps);
  /// Replaces the other's content with a snapshot of this one.
  void copy_to(Database& other);
  [[nodiscard]] bool is_read_only() const;
  /// Writing to a file that has been deleted or replaced would succeed, and keep nothing.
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
