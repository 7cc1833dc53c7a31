#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "database.h"
#include "mayfly/core/time.h"
#include "mayfly/transport/security.h"
#include "postgres_url.h"

struct pg_conn;
struct pg_result;

namespace mayfly::detail {

/// It connects on first use. Any error closes the connection, which ends its transaction.
///
/// Statements are pipelined, so a commit of many rows takes a few round trips.
class PostgresDatabase final : public Database {
 public:
  struct Options {
    PostgresUrl url;
    /// Read for each connection, so that it can be changed while a server runs.
    KeySource password{};
    std::string application_name = "mayfly";
    /// Statements to run on each new connection.
    std::vector<std::string> settings{};
  };

  explicit PostgresDatabase(Options options);

  /// Closes a connection that the server has closed meanwhile. Call it between transactions.
  void check_connection();
  void disconnect();
  /// Waits for the statements that have been sent.
  void finish() { sync(); }
  /// Waits up to `time` for notifications, and returns their payloads.
  std::vector<std::string> await_notifications(Duration time);

 private:
  using Response = std::unique_ptr<pg_result, void (*)(pg_result*)>;
  class ResponseCursor;

  std::unique_ptr<Cursor> open_cursor(const char* sql, std::span<const Value> values) override;
  void execute(const char* sql, std::span<const Value> values) override;

  void connect();
  void send(const char* sql, std::span<const Value> values);
  /// Returns the last statement's response.
  Response sync();
  /// Returns false if `time` passes first.
  bool await_socket(bool is_writing, Duration time);
  void await_progress(bool is_writing);
  [[noreturn]] void fail(std::string cause = {}, ErrorCode code = ErrorCode::Unavailable);

  Options options_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  /// The names of the prepared statements.
  std::map<const char*, std::string> statements_;
  std::size_t unanswered_count_ = 0;
};

}  // namespace mayfly::detail
