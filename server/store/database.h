#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/printable.h"
#include "store_error.h"

namespace mayfly::detail {

/// A connection to SQLite or PostgreSQL. Errors throw StoreError. Only one thread may use it at a time.
///
/// Parameters are written `?` or `?N`. Statements are cached by the address of their text, which must never change.
class Database {
 public:
  /// Bytes that SQLite keeps as TEXT. Other strings are bound as blobs.
  struct Text {
    std::string_view bytes;
  };
  using Value = std::variant<std::uint64_t, std::string_view, Text>;

  class Cursor {
   public:
    virtual ~Cursor() = default;
    [[nodiscard]] virtual bool next() = 0;
    [[nodiscard]] virtual std::uint64_t number(int column) const = 0;
    [[nodiscard]] virtual std::string_view bytes(int column) const = 0;
  };

  /// One execution of a statement. The bound values must outlive it. SQL NULL gives 0, or an empty string.
  class Rows {
   public:
    explicit Rows(std::unique_ptr<Cursor> cursor) : cursor_(std::move(cursor)) {}

    [[nodiscard]] bool next() { return cursor_->next(); }
    [[nodiscard]] std::uint64_t number(int column) const { return cursor_->number(column); }
    /// Valid until next().
    [[nodiscard]] std::string_view bytes(int column) const { return cursor_->bytes(column); }

   private:
    std::unique_ptr<Cursor> cursor_;
  };

  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  template <class... Values>
  [[nodiscard]] Rows query(const char* sql, const Values&... values) {
    return Rows(open_cursor(sql, std::initializer_list<Value>{to_value(values)...}));
  }
  /// It may return before the statement has run, in which case a later call throws its error.
  template <class... Values>
  void run(const char* sql, const Values&... values) {
    execute(sql, std::initializer_list<Value>{to_value(values)...});
  }
  /// The first column of the first row, or 0.
  template <class... Values>
  [[nodiscard]] std::uint64_t number(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.number(0) : 0;
  }

  /// Safe to print.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void refuse_damage(const std::string& cause) const {
    throw StoreError(ErrorCode::Malformed,
                     "the store " + name_ + " is damaged, so restore a backup: " + printable(cause));
  }

 protected:
  explicit Database(std::string name) : name_(std::move(name)) {}

 private:
  static Value to_value(std::uint64_t number) { return number; }
  static Value to_value(std::string_view bytes) { return bytes; }
  static Value to_value(Text text) { return text; }

  virtual std::unique_ptr<Cursor> open_cursor(const char* sql, std::span<const Value> values) = 0;
  virtual void execute(const char* sql, std::span<const Value> values) = 0;

  std::string name_;
};

}  // namespace mayfly::detail
