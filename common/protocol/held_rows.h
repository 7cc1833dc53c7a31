#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_queue.h"
#include "mayfly/core/authority.h"
#include "mayfly/wire.pb.h"
#include "replica.h"

namespace mayfly::detail {

/// The rows that a client writes. For them its game runs ahead of the replica, by the frames still in flight.
///
/// After a refusal it is not enough to take the server's value, since later writes may yet be accepted. Nor can those
/// simply be replayed on top: a player who was refused a teleport would keep walking from the far end, and be refused
/// for ever. So the refused leaves fall back at once, and whatever was sent for them before that is *distrusted*: it
/// counts only if the server turns out to accept it.
class HeldRows {
 public:
  static constexpr PeerId this_client{1};

  struct Held {
    /// What the server will have if it accepts all that is trusted.
    Row sent{};
    /// For each column and then each blob, the last distrusted frame. Empty until something is refused.
    std::vector<std::uint64_t> distrusted_until{};
    std::uint64_t epoch = 0;
    /// NotAuthoritative once it has been released, until the server confirms that.
    Authority authority = Authority::Authoritative;
  };

  struct State {
    std::map<RowRef, Held> rows;
    std::set<RowRef> correcting;
    std::uint64_t applied_frame = 0;
    std::vector<std::string> frames_in_flight;
  };

  /// Returning false rejects the tick.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual bool authority_changed(RowRef /*row*/, Authority /*authority*/) { return true; }
    virtual bool corrected(RowRef /*row*/, RowView /*values*/) { return true; }
  };

  explicit HeldRows(Replica& replica) : replica_(replica) {}

  /// Null unless the row is held.
  [[nodiscard]] const Held* find(RowRef row) const;
  /// Both ends are included.
  [[nodiscard]] bool holds_any(RowRef first, RowRef last) const {
    return held_.lower_bound(first) != held_.upper_bound(last);
  }
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return in_flight_.size(); }

  /// Adds to `frame` a change from the row's sent value, and counts on it.
  void write(RowRef row, const RowChange& change, std::uint32_t group, wire::PeerFrame& frame);
  /// Keeps a frame that was sent, until the server has dealt with it.
  void remember(const wire::PeerFrame& frame, std::string_view bytes);
  /// Does both for a recorded frame. False means that it is not this client's.
  [[nodiscard]] bool repeat(const wire::PeerFrame& frame, std::string_view bytes);
  /// Takes a tick's grants, losses and verdicts, once its rows have changed and before its entities are removed. False
  /// means that they make no sense.
  [[nodiscard]] bool follow(const wire::Tick& tick, Observer& observer);

  [[nodiscard]] State state() const;
  /// The replica is as it was when the state was taken. False means that they do not fit together.
  [[nodiscard]] bool restore(State state);

 private:
  struct SentWrite {
    std::uint64_t frame;
    wire::Write write;
  };
  using SentWrites = std::map<RowRef, std::vector<SentWrite>>;

  [[nodiscard]] std::optional<RowRef> row_of(const wire::Write& write) const;
  [[nodiscard]] bool fits(RowRef row, const wire::Write& write) const;
  void keep(std::string_view frame);
  void lose(RowRef row);
  void lose_removed_rows(const wire::Tick& tick);
  void lose_entity(std::uint64_t entity);
  [[nodiscard]] bool follow_authority(const wire::AuthorityChange& change, Observer& observer);
  [[nodiscard]] bool settle(const wire::Tick& tick, Observer& observer);
  [[nodiscard]] SentWrites writes_to_correct() const;
  void distrust(RowRef row, const SentWrite& refused);
  [[nodiscard]] bool correct(RowRef row, const std::vector<SentWrite>& writes);

  Replica& replica_;
  std::map<RowRef, Held> held_;
  std::set<RowRef> correcting_;
  /// Each frame after `applied_frame_`, behind its size.
  ByteQueue in_flight_;
  std::uint64_t applied_frame_ = 0;
  std::uint64_t sent_frame_ = 0;
};

}  // namespace mayfly::detail
