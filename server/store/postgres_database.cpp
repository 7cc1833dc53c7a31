#include "postgres_database.h"

#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <sstream>

#include "net/keys.h"

namespace mayfly::detail {
namespace {

constexpr std::chrono::seconds longest_silence{10};
/// Bounds the responses that libpq buffers.
constexpr std::size_t max_unanswered = 1000;

constexpr Oid bytea_type = 17;
constexpr Oid bigint_type = 20;
constexpr int binary_format = 1;

/// Every query has an index, and a plan that was made while a table was small would keep scanning it. A commit must be
/// durable even if the database's default says otherwise.
constexpr const char* session_settings =
    "SET search_path = mayfly; SET enable_seqscan = off; SET jit = off; SET client_min_messages = error;"
    "SET lock_timeout = '5s'; SET default_transaction_isolation = 'read committed';"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';";

std::string with_numbered_parameters(std::string_view sql) {
  std::string result;
  int count = 0;
  for (std::size_t index = 0; index < sql.size(); ++index) {
    result += sql[index] == '?' ? '$' : sql[index];
    const bool has_number = index + 1 < sql.size() && std::isdigit(static_cast<unsigned char>(sql[index + 1])) != 0;
    if (sql[index] == '?' && !has_number) result += std::to_string(++count);
  }
  return result;
}

std::string on_one_line(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return line;
}

/// For a lost connection, a conflict between transactions, a lock's timeout and a shutdown.
bool may_pass(const char* sql_state) {
  const std::string_view state = sql_state != nullptr ? sql_state : "08";
  return state.starts_with("08") || state.starts_with("40") || state == "55P03" || state.starts_with("57");
}

}  // namespace

class PostgresDatabase::ResponseCursor final : public Cursor {
 public:
  explicit ResponseCursor(Response response) : response_(std::move(response)) {}

  bool next() override { return ++row_ < PQntuples(response_.get()); }

  [[nodiscard]] std::uint64_t number(int column) const override {
    std::uint64_t value = 0;
    for (const char byte : bytes(column)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  [[nodiscard]] std::string_view bytes(int column) const override {
    return {PQgetvalue(response_.get(), row_, column),
            static_cast<std::size_t>(PQgetlength(response_.get(), row_, column))};
  }

 private:
  Response response_;
  int row_ = -1;
};

PostgresDatabase::PostgresDatabase(Options options)
    : Database(printable(options.url.text)), options_(std::move(options)), connection_(nullptr, PQfinish) {}

void PostgresDatabase::connect() {
  const bool has_password = !(options_.password.file + options_.password.variable).empty();
  const Result<std::string> password = has_password ? read_key(options_.password) : std::string();
  if (!password) throw StoreError(password.error());
  // libpq's own default checks no certificate, and falls back to plain text.
  const bool verifies = !options_.url.is_local && std::getenv("PGSSLMODE") == nullptr;  // NOLINT(concurrency-mt-unsafe)
  // What the URL says overrides the keywords before it.
  const std::array<const char*, 10> keywords{
      "sslmode",          "connect_timeout", "keepalives_idle", "keepalives_interval", "keepalives_count",
      "tcp_user_timeout", "dbname",          "password",        "application_name",    nullptr};
  const std::array<const char*, 10> values{
      verifies ? "verify-full" : "",     "3",    "10", "2", "3", "10000", options_.url.text.c_str(), password->c_str(),
      options_.application_name.c_str(), nullptr};
  connection_.reset(PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) fail();
  PQsetNoticeProcessor(connection_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  if (PQsetnonblocking(connection_.get(), 1) != 0 || PQenterPipelineMode(connection_.get()) != 1) fail();

  std::vector<std::string> settings;
  std::istringstream fixed(session_settings);
  for (std::string setting; std::getline(fixed, setting, ';');) settings.push_back(setting);
  settings.insert(settings.end(), options_.settings.begin(), options_.settings.end());
  for (const std::string& setting : settings) {
    if (PQsendQueryParams(connection_.get(), setting.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) != 1) fail();
  }
  sync();
}

void PostgresDatabase::check_connection() {
  // The server's last message and the end of the stream take a read each.
  while (connection_ && await_socket(/*is_writing=*/false, {})) {
    if (PQconsumeInput(connection_.get()) != 1) disconnect();
  }
}

void PostgresDatabase::disconnect() {
  connection_.reset();
  statements_.clear();
  unanswered_count_ = 0;
}

std::vector<std::string> PostgresDatabase::await_notifications(Duration time) {
  if (!connection_) connect();
  std::vector<std::string> payloads;
  const auto take_all = [&] {
    while (const std::unique_ptr<PGnotify, void (*)(void*)> notification{PQnotifies(connection_.get()), PQfreemem})
      payloads.emplace_back(notification->extra);
  };
  take_all();
  if (!payloads.empty() || !await_socket(/*is_writing=*/false, time)) return payloads;
  if (PQconsumeInput(connection_.get()) != 1) fail();
  take_all();
  return payloads;
}

auto PostgresDatabase::open_cursor(const char* sql, std::span<const Value> values) -> std::unique_ptr<Cursor> {
  send(sql, values);
  return std::make_unique<ResponseCursor>(sync());
}

void PostgresDatabase::execute(const char* sql, std::span<const Value> values) {
  send(sql, values);
  if (unanswered_count_ >= max_unanswered) sync();
}

void PostgresDatabase::send(const char* sql, std::span<const Value> values) {
  if (!connection_) connect();
  constexpr std::size_t most = 12;
  std::array<std::array<char, sizeof(std::uint64_t)>, most> numbers{};
  std::array<const char*, most> starts{};
  std::array<int, most> sizes{};
  std::array<int, most> formats{};
  std::array<Oid, most> types{};
  formats.fill(binary_format);
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::string_view bytes(numbers.at(index).data(), sizeof(std::uint64_t));
    const auto* number = std::get_if<std::uint64_t>(&values[index]);
    if (number != nullptr) {
      for (std::size_t byte = 0; byte < bytes.size(); ++byte)
        numbers[index][byte] = static_cast<char>(*number >> (56 - 8 * byte));
    } else {
      const auto* text = std::get_if<Text>(&values[index]);
      bytes = text != nullptr ? text->bytes : std::get<std::string_view>(values[index]);
    }
    types[index] = number != nullptr ? bigint_type : bytea_type;
    // A null pointer would bind NULL.
    starts[index] = bytes.empty() ? "" : bytes.data();
    sizes[index] = static_cast<int>(bytes.size());
  }

  const int count = static_cast<int>(values.size());
  const auto [statement, is_new] = statements_.try_emplace(sql);
  if (is_new) statement->second = std::to_string(statements_.size());
  const char* name = statement->second.c_str();
  if (is_new && PQsendPrepare(connection_.get(), name, with_numbered_parameters(sql).c_str(), count, types.data()) != 1)
    fail();
  if (PQsendQueryPrepared(connection_.get(), name, count, starts.data(), sizes.data(), formats.data(), binary_format) !=
      1)
    fail();
  ++unanswered_count_;
}

auto PostgresDatabase::sync() -> Response {
  if (PQpipelineSync(connection_.get()) != 1) fail();
  for (int unsent = 0; (unsent = PQflush(connection_.get())) != 0;)
    unsent < 0 ? fail() : await_progress(/*is_writing=*/true);
  unanswered_count_ = 0;
  for (Response last(nullptr, PQclear);;) {
    while (PQisBusy(connection_.get()) == 1) await_progress(/*is_writing=*/false);
    Response response(PQgetResult(connection_.get()), PQclear);
    if (PQstatus(connection_.get()) != CONNECTION_OK) fail();
    // Null ends each statement's responses.
    if (!response) continue;
    const ExecStatusType status = PQresultStatus(response.get());
    if (status == PGRES_PIPELINE_SYNC) return last;
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      // The detail is left out, since it may quote a row.
      const char* message = PQresultErrorField(response.get(), PG_DIAG_MESSAGE_PRIMARY);
      const char* state = PQresultErrorField(response.get(), PG_DIAG_SQLSTATE);
      fail(message != nullptr ? message : "", may_pass(state) ? ErrorCode::Unavailable : ErrorCode::FileFailed);
    }
    last = std::move(response);
  }
}

bool PostgresDatabase::await_socket(bool is_writing, Duration time) {
  pollfd socket{PQsocket(connection_.get()), static_cast<short>(is_writing ? POLLIN | POLLOUT : POLLIN), 0};
  const auto milliseconds = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count());
  int ready = 0;
  while ((ready = ::poll(&socket, 1, milliseconds)) < 0 && errno == EINTR) {
  }
  return ready != 0;
}

void PostgresDatabase::await_progress(bool is_writing) {
  if (!await_socket(is_writing, longest_silence)) fail("it has not answered for 10 s");
  if (PQconsumeInput(connection_.get()) != 1) fail();
}

void PostgresDatabase::fail(std::string cause, ErrorCode code) {
  if (cause.empty()) cause = PQerrorMessage(connection_.get());
  disconnect();
  throw StoreError(code, "cannot use the store " + name() + ": " + ensure_printable(on_one_line(cause)));
}

}  // namespace mayfly::detail
