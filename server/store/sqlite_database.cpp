#include "sqlite_database.h"

#include <sqlite3.h>

#include <filesystem>
#include <system_error>

#include "base/paths.h"
#include "base/printable.h"
#include "store_error.h"

namespace mayfly::detail {
namespace {

constexpr int longest_wait_ms = 5000;

}  // namespace

class SqliteDatabase::Statement final : public Cursor {
 public:
  Statement(SqliteDatabase& database, const char* sql, std::span<const Value> values)
      : database_(database), statement_(database.prepare(sql), sqlite3_reset) {
    int index = 0;
    for (const Value& value : values)
      database_.check(std::visit([&](auto each) { return bind(++index, each); }, value));
  }

  bool next() override {
    const int status = sqlite3_step(statement_.get());
    database_.check(status);
    return status == SQLITE_ROW;
  }

  [[nodiscard]] std::uint64_t number(int column) const override {
    return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
  }

  [[nodiscard]] std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    if (data == nullptr) return "";
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
  }

 private:
  /// A null pointer would bind NULL.
  static const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int bind(int index, std::uint64_t number) {
    return sqlite3_bind_int64(statement_.get(), index, static_cast<std::int64_t>(number));
  }
  int bind(int index, std::string_view bytes) {
    return sqlite3_bind_blob64(statement_.get(), index, start_of(bytes), bytes.size(), SQLITE_STATIC);
  }
  int bind(int index, Text text) {
    return sqlite3_bind_text64(statement_.get(), index, start_of(text.bytes), text.bytes.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }

  SqliteDatabase& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// The path is made absolute, since SQLite gives ":memory:" and "file:..." special meanings.
SqliteDatabase::SqliteDatabase(const std::string& path, bool may_create)
    : SqliteDatabase(printable(path), to_utf8(std::filesystem::absolute(to_path(path))).c_str(), may_create) {}

SqliteDatabase::SqliteDatabase(std::string name, const char* location, bool may_create)
    : Database(std::move(name)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      location, &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  connection_.reset(opened);
  check(status);
  is_open_ = true;
  sqlite3_busy_timeout(opened, longest_wait_ms);
}

void SqliteDatabase::close() {
  statements_.clear();
  connection_.reset();
}

void SqliteDatabase::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

auto SqliteDatabase::open_cursor(const char* sql, std::span<const Value> values) -> std::unique_ptr<Cursor> {
  return std::make_unique<Statement>(*this, sql, values);
}

void SqliteDatabase::execute(const char* sql, std::span<const Value> values) {
  for (Statement statement(*this, sql, values); statement.next();) {
  }
}

void SqliteDatabase::define(const char* name, std::function<void(std::uint64_t)> function) {
  using Function = decltype(function);
  const auto call = [](sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    (*static_cast<Function*>(sqlite3_user_data(context)))(static_cast<std::uint64_t>(sqlite3_value_int64(*arguments)));
    sqlite3_result_int(context, 1);
  };
  check(sqlite3_create_function_v2(connection_.get(), name, 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   new Function(std::move(function)), call, nullptr, nullptr,
                                   [](void* own) { delete static_cast<Function*>(own); }));
}

// The result is ignored, since SQLite rolls back by itself after some failures.
void SqliteDatabase::roll_back() noexcept { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

bool SqliteDatabase::try_checkpoint() {
  sqlite3_busy_timeout(connection_.get(), 0);
  const int status = sqlite3_wal_checkpoint_v2(connection_.get(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), longest_wait_ms);
  return status == SQLITE_OK;
}

void SqliteDatabase::keep_log_on_close(bool keeps) {
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps ? 1 : 0, nullptr));
}

void SqliteDatabase::copy_to(SqliteDatabase& other) {
  if (sqlite3_backup* backup = sqlite3_backup_init(other.connection_.get(), "main", connection_.get(), "main")) {
    // Copy in one step, or each commit by a running server would restart the backup.
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    other.check(status);
  }
  other.check(sqlite3_errcode(other.connection_.get()));
}

bool SqliteDatabase::is_read_only() const { return sqlite3_db_readonly(connection_.get(), "main") == 1; }

void SqliteDatabase::require_in_place() const {
  int has_moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  std::error_code unknown;
  if (has_moved != 0 || !std::filesystem::exists(
                            to_path(sqlite3_filename_wal(sqlite3_db_filename(connection_.get(), "main"))), unknown)) {
    throw StoreError(ErrorCode::FileFailed,
                     "cannot use the store " + name() + ": it has been moved or deleted while in use");
  }
}

sqlite3_stmt* SqliteDatabase::prepare(const char* sql) {
  std::shared_ptr<sqlite3_stmt>& statement = statements_[sql];
  if (statement) return statement.get();
  sqlite3_stmt* prepared = nullptr;
  const int status = sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr);
  // The SQL is known to be valid, so this error means that a table is missing or has been altered.
  if (status == SQLITE_ERROR) refuse_damage(sqlite3_errmsg(connection_.get()));
  check(status);
  statement.reset(prepared, sqlite3_finalize);
  return prepared;
}

void SqliteDatabase::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  std::string cause = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_CORRUPT) refuse_damage(cause);
  if (status == SQLITE_NOTADB) {
    throw StoreError(ErrorCode::Malformed, name() + " is not a Mayfly store, or its first bytes are damaged");
  }
  if (status == SQLITE_READONLY) cause = "it or its folder is read-only";
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_WRITE)
    cause = "a write failed, as over a quota or on a faulty disk";
  // The main file is already open, so the file that could not be opened is the WAL.
  if (status == SQLITE_CANTOPEN && is_open_) {
    cause = "its folder is read-only, and SQLite needs to make a file there";
  } else if (const int number = sqlite3_system_errno(connection_.get());
             number != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN)) {
    cause += ": " + std::system_category().message(number);
  }
  throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name() + ": " + printable(cause));
}

}  // namespace mayfly::detail
