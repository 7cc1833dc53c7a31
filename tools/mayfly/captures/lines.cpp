#include <algorithm>
#include <memory>

#include "capture/records.h"
#include "lines/tick_printer.h"
#include "opening.h"
#include "protocol/identity.h"

namespace mayfly::tool {
namespace {

using detail::TickPrinter;

/// Prints a capture's records in the format of `mayfly watch`.
class CapturePrinter {
 public:
  CapturePrinter(detail::Playback& playback, const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal)
      : playback_(playback), excerpt_(excerpt), choice_(choice), terminal_(terminal) {}

  void run() {
    // Tick numbers may restart with each connection of a client, so read every connection unless one is selected.
    const bool goes_through_all = playback_.header().is_clients() && excerpt_.client.empty() &&
                                  (playback_.index().connections_size() != 1 || !excerpt_.from);
    detail::ClientPlayback& client_playback = client_playback_.emplace(
        detail::ClientPlayback::to_play(playback_, excerpt_.client, excerpt_.from.value_or(0)));
    const bool has_one_range = !goes_through_all || playback_.index().connections_size() == 1;
    require_overlap(excerpt_, has_one_range ? client_playback.ticks() : ticks_of_all_connections());
    if (!goes_through_all) client_playback.seek_tick(excerpt_.from.value_or(1) - 1);
    warn_of_unknown_values(client_playback, terminal_);
    print_start();
    while (is_read_ && !(has_one_range && is_past_the_end())) {
      const capture::Record* record = client_playback.next();
      if (record == nullptr) return;
      print_record(*record);
      if (record->has_left() && !goes_through_all) return;
    }
  }

 private:
  [[nodiscard]] detail::TickRange ticks_of_all_connections() const {
    detail::TickRange all = client_playback_->ticks();
    for (const capture::Index::Connection& connection : playback_.index().connections()) {
      all = {std::min(all.first, connection.first_tick()), std::max(all.last, connection.last_tick())};
    }
    return all;
  }

  [[nodiscard]] bool is_past_the_end() const { return printer_ && excerpt_.to && printer_->tick() > *excerpt_.to; }

  void begin(const capture::Joined& joined) {
    const std::shared_ptr<const detail::SchemaModel> model = detail::model_of(joined, *playback_.model());
    if (!model) playback_.file().refuse("a connection's schema is not valid");
    const bool is_client = client_playback_->connection() != nullptr && joined.has_identity();
    const auto identity = is_client ? std::optional(detail::from_wire(joined.identity())) : std::nullopt;
    printer_ = std::make_unique<TickPrinter>(model, identity,
                                             [this](const std::string& line) { is_read_ = terminal_.print(line); });
    Result<detail::LineFilter> filter = filter_of(choice_, printer_->codec().names());
    if (!filter) throw detail::CaptureError(filter.error());
    filter->first_tick = excerpt_.from.value_or(0);
    filter->last_tick = excerpt_.to.value_or(UINT64_MAX);
    printer_->set_filter(std::move(*filter));
  }

  /// Prints the initial state as additions, in the tick before the first.
  void print_start() {
    client_ = client_playback_->state();
    detail::RecordedClient::Connection* connection = client_->connection();
    if (connection == nullptr) return;
    begin(connection->joined);
    if (playback_.moment().tick() == 0) return;

    detail::PendingRequests no_requests;
    detail::ClientReplica empty(connection->model, no_requests);
    require(empty
                .seek(connection->replica, playback_.moment().tick(),
                      [this](detail::ChangeSet changes) {
                        changes.synchronized = changes.synchronized && client_playback_->connection() != nullptr;
                        printer_->print_changes(changes);
                        return Result<>();
                      })
                .has_value());
  }

  void print_record(const capture::Record& record) {
    if (record.has_joined()) begin(record.joined());
    // The client was refused, or could not connect.
    if (record.has_left() && !printer_) begin({});
    if (printer_) print_before_applying(record);
    require(client_->apply(record, [this](const detail::ChangeSet& changes) {
      printer_->print_changes(changes, [this] { print_clients(); });
      return Result<>();
    }));
  }

  /// Prints the records that complete requests. Applying such a record erases the request.
  void print_before_applying(const capture::Record& record) {
    if (record.has_answer()) {
      const auto call = client_->calls().find(record.answer().id());
      if (call != client_->calls().end()) printer_->print_response(result_of(call->second, record.answer()));
    } else if (record.has_left()) {
      const capture::Left& left = record.left();
      for (const auto& [id, call] : client_->calls())
        printer_->print_response({id, detail::target_of(call), CommandStatus::Disconnected, left.message()});
      printer_->print_disconnected({static_cast<DisconnectReason>(left.reason()), left.message()});
    } else if (record.has_mark()) {
      printer_->print_at(record.mark().tick(), {"Mark"}, record.mark().text());
    }
  }

  /// Prints a server capture's connections, authority changes and commands. If a client is selected, prints only that
  /// client's.
  void print_clients() {
    const detail::RecordedServer* server = client_playback_->server();
    if (server == nullptr) return;
    const capture::ServerTick& tick = *client_playback_->server_tick();
    const capture::Index::Connection* picked = client_playback_->connection();
    const auto concerns = [picked](std::uint64_t client) { return picked == nullptr || picked->client() == client; };
    const auto of = [server](std::uint64_t client) {
      return detail::JsonMembers{{"client", server->identity_of(client).name()}};
    };
    for (const capture::Joined& joined : tick.joined()) {
      if (picked == nullptr) printer_->print_connected(detail::from_wire(joined.identity()), of(joined.client()));
    }
    for (const capture::AuthorityChange& change : tick.authority_changes()) {
      if (!concerns(change.client())) continue;
      printer_->print_authority(change.entity(), change.component(), static_cast<Authority>(change.state()),
                                of(change.client()));
    }
    for (const capture::Call& call : tick.calls()) {
      wire::Request request = request_of(call);
      *request.mutable_caller() = server->identity_of(call.client());
      if (concerns(call.client())) printer_->print_request(request);
    }
    for (const auto& [call, answer] : server->answered()) {
      if (concerns(call.client())) printer_->print_response(result_of(call, answer), of(call.client()));
    }
    for (const capture::Left& left : tick.left()) {
      if (picked == nullptr)
        printer_->print_disconnected({static_cast<DisconnectReason>(left.reason()), left.message()}, of(left.client()));
    }
  }

  static wire::Request request_of(const capture::Call& call) {
    wire::Request request;
    request.set_id(call.id());
    request.set_entity(call.entity());
    request.set_component(call.component());
    request.set_command(call.command());
    request.set_payload(call.payload());
    return request;
  }

  static detail::CommandResult result_of(const capture::Call& call, const capture::Answer& answer) {
    return {call.id(), detail::target_of(call), static_cast<CommandStatus>(answer.status()), answer.payload()};
  }

  void require(bool is_valid) const {
    if (!is_valid) playback_.file().refuse("a tick is malformed");
  }

  detail::Playback& playback_;
  const Excerpt& excerpt_;
  const LineChoice& choice_;
  const Terminal& terminal_;
  std::optional<detail::ClientPlayback> client_playback_;
  std::unique_ptr<TickPrinter> printer_;
  std::unique_ptr<detail::RecordedClient> client_;
  bool is_read_ = true;
};

}  // namespace

void print_lines(const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal) {
  CapturePrinter(*open_capture(excerpt.file, terminal), excerpt, choice, terminal).run();
}

}  // namespace mayfly::tool
