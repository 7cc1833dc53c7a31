#include <algorithm>
#include <memory>

#include "capture/records.h"
#include "lines/tick_printer.h"
#include "opening.h"
#include "protocol/identity.h"

namespace mayfly::tool {
namespace {

using detail::Json;
using detail::TickPrinter;

/// Gives the lines of `mayfly watch` for a capture's records.
class CapturePrinter {
 public:
  CapturePrinter(detail::Playback& playback, const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal)
      : playback_(playback), excerpt_(excerpt), choice_(choice), terminal_(terminal) {}

  void run() {
    // A client's ticks may start again with each connection, so all of them are gone through unless one is picked.
    const bool goes_through_all = playback_.header().is_clients() && excerpt_.client.empty() &&
                                  (playback_.index().connections_size() != 1 || !excerpt_.from);
    detail::ClientPlayback& client_playback = client_playback_.emplace(
        detail::ClientPlayback::to_play(playback_, excerpt_.client, excerpt_.from.value_or(0)));
    const bool has_one_range = !goes_through_all || playback_.index().connections_size() == 1;
    require_overlap(excerpt_, has_one_range ? client_playback.ticks() : ticks_of_all_connections());
    if (!goes_through_all) client_playback.seek_tick(excerpt_.from.value_or(1) - 1);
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
    if (client_playback_->server() != nullptr) return;
    for (const auto& [id, call] : static_cast<detail::RecordedClient&>(playback_.state()).calls()) expect(call);
  }

  /// What is there already is shown as additions, in the tick before the first.
  void print_start() {
    capture::Keyframe start;
    client_playback_->state()->save(start);
    if (start.connections().empty()) return;
    begin(start.connections(0));
    if (playback_.moment().tick() == 0) return;
    require(tick_.ParseFromString(start.world()));
    tick_.set_number(playback_.moment().tick());
    tick_.set_synchronized(start.synchronized() && client_playback_->connection() != nullptr);
    for (const capture::HeldRow& row : start.held_rows()) {
      wire::AuthorityChange& change = *tick_.add_authority_changes();
      change.set_entity(row.entity());
      change.set_component(row.component());
      change.set_state(row.state());
    }
    require(printer_->apply(tick_));
  }

  void print_record(const capture::Record& record) {
    if (record.has_joined()) begin(record.joined());
    // It was turned away, or found no server.
    if (record.has_left() && !printer_) begin({});
    if (!printer_) return;
    if (record.has_received()) {
      require(tick_.ParseFromString(record.received().tick()) && printer_->apply(tick_, [this] { print_clients(); }));
    } else if (record.has_call()) {
      expect(record.call());
    } else if (record.has_answer()) {
      const capture::Answer& answer = record.answer();
      printer_->respond(answer.id(), static_cast<CommandStatus>(answer.status()), answer.payload());
    } else if (record.has_left()) {
      printer_->disconnect({static_cast<DisconnectReason>(record.left().reason()), record.left().message()});
    } else if (record.has_mark()) {
      printer_->print_at(record.mark().tick(), {"Mark"}, Json::string(record.mark().text()));
    }
  }

  /// What a server's capture has beyond the world. For one client's view it is only what concerns that client.
  void print_clients() {
    const detail::RecordedServer* server = client_playback_->server();
    if (server == nullptr) return;
    const capture::ServerTick& tick = *client_playback_->server_tick();
    const capture::Index::Connection* picked = client_playback_->connection();
    const auto concerns = [picked](std::uint64_t client) { return picked == nullptr || picked->client() == client; };
    const auto of = [server](std::uint64_t client) {
      return Json::object().add("client", Json::string(server->identity_of(client).name()));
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
      // The command of a newer client has no name here.
      if (concerns(call.client())) std::ignore = printer_->print_request(request);
    }
    for (const auto& [call, answer] : server->answered()) {
      if (!concerns(call.client())) continue;
      expect(call);
      printer_->respond(call.id(), static_cast<CommandStatus>(answer.status()), answer.payload(), of(call.client()));
    }
    for (const capture::Left& left : tick.left()) {
      if (picked == nullptr)
        printer_->disconnect({static_cast<DisconnectReason>(left.reason()), left.message()}, of(left.client()));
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

  void expect(const capture::Call& call) { printer_->expect_response(request_of(call)); }

  void require(bool is_valid) const {
    if (!is_valid) playback_.file().refuse("a tick is malformed");
  }

  detail::Playback& playback_;
  const Excerpt& excerpt_;
  const LineChoice& choice_;
  const Terminal& terminal_;
  std::optional<detail::ClientPlayback> client_playback_;
  std::unique_ptr<TickPrinter> printer_;
  wire::Tick tick_;
  bool is_read_ = true;
};

}  // namespace

void print_lines(const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal) {
  CapturePrinter(*open_capture(excerpt.file, terminal), excerpt, choice, terminal).run();
}

}  // namespace mayfly::tool
