#include "database.h"

#include <sqlite3.h>

#include <filesystem>
#include <system_error>

#include "base/printable.h"
#include "store_error.h"

namespace mayfly::detail {
namespace {

constexpr int longest_wait_ms = 5000;

}  // namespace

Database::Rows::Rows(Database& database, sqlite3_stmt* statement)
    : database_(&database), statement_(statement, sqlite3_reset) {}

bool Database::Rows::next() {
  const int status = sqlite3_step(statement_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

std::uint64_t Database::Rows::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
}

std::string_view Database::Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (data == nullptr) return "";
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Rows::bind(int index, std::uint64_t number) {
  database_->check(sqlite3_bind_int64(statement_.get(), index, static_cast<std::int64_t>(number)));
}

void Database::Rows::bind(int index, std::string_view bytes) {
  // A null pointer would bind NULL.
  database_->check(
      sqlite3_bind_blob64(statement_.get(), index, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC));
}

// The path is made absolute, since SQLite gives ":memory:" and "file:..." special meanings.
Database::Database(const std::string& path, bool may_create)
    : Database(printable(path), std::filesystem::absolute(path).c_str(), may_create) {}

Database Database::in_memory() { return {"in memory", ":memory:", /*may_create=*/true}; }

Database::Database(std::string name, const char* location, bool may_create)
    : name_(std::move(name)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      location, &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  connection_.reset(opened);
  check(status);
  is_open_ = true;
  sqlite3_busy_timeout(opened, longest_wait_ms);
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::uint64_t Database::number(const char* sql) {
  Rows rows = query(sql);
  return rows.next() ? rows.number(0) : 0;
}

void Database::define(const char* name, std::function<void(std::uint64_t)> function) {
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
void Database::roll_back() noexcept { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

bool Database::try_checkpoint() {
  sqlite3_busy_timeout(connection_.get(), 0);
  const int status = sqlite3_wal_checkpoint_v2(connection_.get(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), longest_wait_ms);
  return status == SQLITE_OK;
}

void Database::keep_log_on_close(bool keeps) {
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps ? 1 : 0, nullptr));
}

void Database::copy_to(Database& other) {
  if (sqlite3_backup* backup = sqlite3_backup_init(other.connection_.get(), "main", connection_.get(), "main")) {
    // Copy in one step, or each commit by a running server would restart the backup.
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    other.check(status);
  }
  other.check(sqlite3_errcode(other.connection_.get()));
}

bool Database::is_read_only() const { return sqlite3_db_readonly(connection_.get(), "main") == 1; }

void Database::require_in_place() const {
  int has_moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  std::error_code unknown;
  if (has_moved != 0 ||
      !std::filesystem::exists(sqlite3_filename_wal(sqlite3_db_filename(connection_.get(), "main")), unknown)) {
    throw StoreError(ErrorCode::FileFailed,
                     "cannot use the store " + name_ + ": it has been moved or deleted while in use");
  }
}

void Database::refuse_damage(const std::string& cause) const {
  throw StoreError(ErrorCode::Malformed,
                   "the store " + name_ + " is damaged, so restore a backup: " + printable(cause));
}

sqlite3_stmt* Database::prepare(const char* sql) {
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

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  std::string cause = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_CORRUPT) refuse_damage(cause);
  if (status == SQLITE_NOTADB) {
    throw StoreError(ErrorCode::Malformed, name_ + " is not a Mayfly store, or its first bytes are damaged");
  }
  if (status == SQLITE_READONLY) cause = "it or its folder is read-only";
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_WRITE)
    cause = "a write failed, as over a quota or on a faulty disk";
  // The main file is already open, so the file that could not be opened is the WAL.
  if (status == SQLITE_CANTOPEN && is_open_) {
    cause = "its folder is read-only, and SQLite needs to make a file there";
  } else if (const int number = sqlite3_system_errno(connection_.get());
             number != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN)) {
    cause += ": " + std::generic_category().message(number);
  }
  throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name_ + ": " + printable(cause));
}

}  // namespace mayfly::detail
