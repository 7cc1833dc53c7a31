// Clients' requests for rooms, and other hosts' messages, in any order.

#include "matchmaking/matchmaker.h"

#include <deque>

#include "cluster/cluster_member.h"
#include "fuzz/fuzz.h"
#include "protocol/room_messages.h"
#include "support/log.h"

namespace mayfly::fuzz {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

/// One host's matchmaking, whose rooms start a step after they are asked for.
struct Host final : Clock, MessageBus, Matchmaker::Launcher {
  [[nodiscard]] TimePoint now() const override { return time; }
  [[nodiscard]] bool is_connected() const override { return true; }
  void publish(const std::string& /*subject*/, const std::string& /*bytes*/) override {}
  void start(const LocalRoom& room, std::optional<std::set<std::string>> /*known_rooms*/) override {
    starting.push_back(room.id);
  }
  void close(const LocalRoom& room) override { closing.push_back(room.id); }
  [[nodiscard]] bool is_store_reachable() const override { return true; }

  void ask(const wire::RoomRequest& request, const std::string& name) {
    const Caller caller{{name}, "address"};
    ++open_count;
    matchmaker.ask({request.action(), from_wire(request), caller}, [this, caller, request](const Answer& answer) {
      --open_count;
      const auto* reply = std::get_if<wire::RoomReply>(&answer);
      if (reply == nullptr || request.action() != wire::RoomRequest::JOIN || reply->rooms().empty()) return;
      LocalRoom* room = matchmaker.rooms().find(reply->rooms(0).name());
      if (room == nullptr || !reply->url().empty() || request.spectate() || reply->ticket().empty()) return;
      require(matchmaker.seats().is_valid(*room, reply->ticket()), "a ticket that is handed out is valid");
      const auto claim = matchmaker.seats().claim(*room, caller, reply->ticket(), /*spectate=*/false);
      if (const auto* seat = std::get_if<SeatTable::Claim>(&claim)) claims.push_back(*seat);
    });
  }

  void step(Duration elapsed) {
    time += elapsed;
    for (const std::uint64_t room : std::exchange(starting, {})) {
      matchmaker.note_claimed(room);
      matchmaker.note_opened(room);
    }
    for (const std::uint64_t room : std::exchange(closing, {})) matchmaker.note_ended(room, server_shut_down());
    matchmaker.update();
    member.update();
    for (const auto& [name, room] : matchmaker.rooms().rooms())
      require(room.holders.size() + room.reserved <= room.info.seats, "no room is overfilled");
  }

  static Disconnected server_shut_down() { return {DisconnectReason::ServerShutDown}; }

  TimePoint time = TimePoint() + std::chrono::hours{1};
  std::vector<RoomType> types{{.name = "match", .seats = 3, .spectators = 1},
                              {.name = "lobby", .fixed_names = {"hall"}}};
  ServerOptions server{.logger = Log::silent()};
  RoomOptions options;
  std::vector<std::uint64_t> starting;
  std::vector<std::uint64_t> closing;
  std::deque<SeatTable::Claim> claims;
  int open_count = 0;
  Matchmaker matchmaker{types, *this, server, options, *this};
  ClusterMember member{{1, 1, "tcp://127.0.0.1:1"}, *this, matchmaker, *this, *server.logger};
};

}  // namespace

// A part's first byte says who sends the rest, and how much time then passes.
std::vector<std::string> examples() {
  const RoomRequest ranked{
      .type = "match", .where = {{"mode", "duel"}}, .within = {{"skill", {1, 9}}}, .create = CreateRoom::IfNone};
  cluster::Message update;
  update.set_host(2);
  update.mutable_update()->set_is_first(true);
  update.mutable_update()->add_creatable_types("match");
  *update.mutable_update()->add_rooms()->mutable_info() =
      to_wire(RoomInfo{"far", "match", {{"mode", "duel"}, {"skill", 5}}, 3, 1});
  cluster::Message answer;
  answer.set_host(2);
  answer.mutable_answer()->set_id(1);
  answer.mutable_answer()->mutable_refusal()->set_reason(14);
  cluster::Message inquiry;
  inquiry.set_host(2);
  *inquiry.mutable_inquiry()->mutable_request() =
      to_wire({.name = "hall", .party_size = 2}, wire::RoomRequest::RESERVE);

  std::string text;
  for (const auto action :
       {wire::RoomRequest::JOIN, wire::RoomRequest::RESERVE, wire::RoomRequest::CREATE, wire::RoomRequest::LIST})
    text += static_cast<char>(0x12 + action) + to_wire(ranked, action).SerializeAsString() + std::string(separator);
  std::string with_others;
  for (const cluster::Message& message : {update, answer, inquiry})
    with_others += '\x10' + message.SerializeAsString() + std::string(separator) + text;
  return {text, with_others};
}

void try_input(std::string_view input) {
  Host host;
  for (std::string_view part : parts_of(input)) {
    const std::uint8_t first = take_byte(part);
    const int sender = first % 8;
    if (wire::RoomRequest request; sender == 0) {
      host.member.receive(std::string(part));
    } else if (sender == 1 && !host.claims.empty()) {
      host.matchmaker.seats().release(host.claims.front(), /*has_joined=*/part.empty());
      host.claims.pop_front();
    } else if (request.ParseFromString(std::string(part)) && wire::RoomRequest::Action_IsValid(request.action())) {
      host.ask(request, sender == 7 ? "" : std::to_string(sender));
    }
    host.step(std::chrono::milliseconds{(first / 8) * (first / 8) * 40});
  }
  for (int step = 0; step < 12; ++step) host.step(std::chrono::seconds{1});
  require(host.open_count == 0, "every request is answered once");
}

}  // namespace mayfly::fuzz
