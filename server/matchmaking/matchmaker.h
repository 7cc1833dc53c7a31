#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "cluster.h"
#include "room_table.h"
#include "seat_table.h"

namespace mayfly::detail {

/// Finds or creates the room for each inquiry, on this host or through another. It does no I/O, and has one thread.
class Matchmaker {
 public:
  /// Starts and ends this host's rooms. It reports back through the note_ functions, but never from inside these.
  class Launcher {
   public:
    virtual ~Launcher() = default;
    /// `known_rooms` is as in RoomClaim.
    virtual void start(const LocalRoom& room, std::optional<std::set<std::string>> known_rooms) = 0;
    virtual void close(const LocalRoom& room) = 0;
    [[nodiscard]] virtual bool is_store_reachable() const = 0;
  };

  /// The arguments must outlive it.
  Matchmaker(std::span<const RoomType> types, const Clock& clock, const ServerOptions& server,
             const RoomOptions& options, Launcher& launcher)
      : types_(types), clock_(clock), server_(server), options_(options), launcher_(launcher) {}

  void set_cluster(Cluster* cluster) { cluster_ = cluster; }
  [[nodiscard]] RoomTable& rooms() { return rooms_; }
  [[nodiscard]] SeatTable& seats() { return seats_; }
  [[nodiscard]] std::set<std::string> creatable_types();

  /// Calls `on_answer` once, now or within Limits::max_handshake_time. The answer to a JOIN is that to a RESERVE.
  void ask(Inquiry inquiry, OnAnswer on_answer);
  /// Retries inquiries, ends reservations and closes empty rooms. Returns when it next has work.
  TimePoint update();
  /// From now on this host creates no room, seats nobody new, and closes each room as soon as it is empty.
  void drain() { is_draining_ = true; }
  [[nodiscard]] bool is_draining() const { return is_draining_; }

  // These take a room's id.
  void note_claimed(std::uint64_t room);
  void note_opened(std::uint64_t room);
  void note_changed(std::uint64_t room, RoomProperties properties, bool is_locked);
  void note_closing(std::uint64_t room);
  /// Those who were waiting for the room get `refusal`, or if there is none, look again.
  void note_ended(std::uint64_t room, const std::optional<Disconnected>& refusal = {});

 private:
  struct Request {
    std::uint64_t id;
    Inquiry inquiry;
    OnAnswer on_answer;
    TimePoint asked_at;
    TimePoint deadline;
    /// The refusal for a request whose time runs out.
    std::string delay_cause = "the room has not started in time";
    // While it waits, it has one of these, or has been forwarded.
    TimePoint retry_at = TimePoint::max();
    std::uint64_t awaited_room = 0;
    std::string ticket{};

    std::set<std::string> tried_rooms{};
    std::set<std::uint64_t> tried_hosts{};
    int conflict_count = 0;
    std::uint64_t created_room = 0;
  };

  /// A room of this host, or of the host with that id.
  struct Candidate {
    RoomInfo* info = nullptr;
    LocalRoom* local = nullptr;
    std::uint64_t host = 0;
    const std::string* creator = nullptr;
    bool is_open = false;
    bool is_draining = false;
  };

  template <class Visit>
  void each_room(bool includes_remote, Visit visit);

  // Each of these answers the request, which destroys it, or leaves it waiting.
  void advance(Request& request);
  void list(Request& request);
  void find_named(Request& request);
  void find_matching(Request& request);
  void enter(Request& request, LocalRoom& room);
  void create(Request& request);
  void create_here(Request& request, const RoomType& type);
  void forward(Request& request, std::uint64_t host, const Inquiry& inquiry);
  void handle_forwarded(Request& request, std::uint64_t host, const Inquiry& inquiry, Answer answer);
  void retry(Request& request, Duration delay, std::string cause);
  void reply_with(Request& request, const LocalRoom& room);
  void refuse(Request& request, DisconnectReason reason, std::string message);
  void finish(Request& request, Answer answer);

  void close_empty_rooms(TimePoint now);
  /// Refuses the request, or makes it wait, unless all of the cluster's rooms are known.
  bool awaits_cluster(Request& request);
  [[nodiscard]] bool fits(const Request& request, const Candidate& room);
  [[nodiscard]] std::optional<Disconnected> find_refusal(const Request& request, LocalRoom& room);
  [[nodiscard]] std::optional<Disconnected> find_creation_refusal(const Request& request, const RoomType& type);
  [[nodiscard]] const RoomType* type_of(const RoomRequest& request) const;
  [[nodiscard]] bool is_known_elsewhere(const std::string& type) const;
  [[nodiscard]] Disconnected unknown_type(const std::string& type) const;
  [[nodiscard]] static Disconnected party_too_large(const RoomType& type);
  [[nodiscard]] bool uses_cluster(const Request& request) const {
    return cluster_ != nullptr && request.inquiry.scope != Inquiry::Scope::ThisHost;
  }

  std::span<const RoomType> types_;
  const Clock& clock_;
  const ServerOptions& server_;
  const RoomOptions& options_;
  Launcher& launcher_;
  Cluster* cluster_ = nullptr;
  RoomTable rooms_;
  SeatTable seats_{rooms_, clock_, server_, options_};
  /// By id, which is their order of arrival.
  std::map<std::uint64_t, Request> requests_;
  std::uint64_t last_request_ = 0;
  TimePoint next_sweep_{};
  // Rooms that do not change cost nothing until one of them is due to close.
  TimePoint next_closing_{};
  std::uint64_t swept_revision_ = 0;
  TimePoint next_retry_ = TimePoint::max();
  bool is_draining_ = false;
};

template <class Visit>
void Matchmaker::each_room(bool includes_remote, Visit visit) {
  for (auto& [name, room] : rooms_.rooms()) {
    if (room.state != LocalRoom::State::Closing)
      visit(Candidate{&room.info, &room, 0, &room.creator, room.state == LocalRoom::State::Open, is_draining_});
  }
  if (!includes_remote) return;
  for (auto& [id, host] : cluster_->hosts()) {
    for (auto& [name, listing] : host.rooms)
      visit(Candidate{&listing.info, nullptr, id, &listing.creator, listing.is_open, host.is_draining});
  }
}

}  // namespace mayfly::detail
