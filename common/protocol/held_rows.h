#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <span>
#include "base/byte_queue.h"
#include "change_set.h"
#include "mayfly/core/authority.h"
#include "mayfly/wire.pb.h"
#include "replica.h"

namespace mayfly::detail {

/// The rows over which a client has authority, and the frames that the server has not yet acknowledged. For these rows
/// the game's values are ahead of the replica.
///
/// After a refusal the client cannot just take the server's value, since later writes may still be accepted. Nor can it
/// replay those writes on top: a player whose teleport was refused would keep walking from the destination, and be
/// refused for ever. So the refused leaves revert to the server's value at once, and writes to them that are still in
/// flight are *distrusted*: they take effect only if the server accepts them.
class HeldRows {
 public:
  static constexpr PeerId this_client{1};

  struct Held {
    /// The server's value once it has accepted every trusted write.
    Row sent{};
    /// For each column and then each blob, the last distrusted frame. Empty until something is refused.
    std::vector<std::uint64_t> distrusted_until{};
    std::uint64_t epoch = 0;
    /// NotAuthoritative from when the client releases the row until the server confirms the release.
    Authority authority = Authority::Authoritative;
  };

  struct State {
    std::map<RowRef, Held> rows;
    std::set<RowRef> correcting;
    std::uint64_t applied_frame = 0;
    std::vector<std::string> frames_in_flight;
  };

  explicit HeldRows(Replica& replica) : replica_(replica) {}

  /// Null unless the row is held.
  [[nodiscard]] const Held* find(RowRef row) const;
  [[nodiscard]] bool holds(RowRef row) const { return !held_.empty() && held_.contains(row); }
  [[nodiscard]] const std::map<RowRef, Held>& all() const { return held_; }
  /// Bit n is set if `places[n]` is held. Takes up to 64 places, in ascending order.
  [[nodiscard]] std::uint64_t mask_of(std::uint32_t table, std::span<const std::uint32_t> places) const;
  /// The epoch that a write to the row must carry, or 0 if this client may not write it.
  [[nodiscard]] std::uint64_t epoch_of(RowRef row) const;
  /// Frames are numbered from 1.
  [[nodiscard]] std::uint64_t sent_frame() const { return sent_frame_; }
  [[nodiscard]] std::uint64_t applied_frame() const { return applied_frame_; }
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return in_flight_.size(); }

  /// Describes `change` in `write`, and applies it to the row's `sent` value.
  void write(RowRef row, const RowChange& change, wire::Write& write);
  /// Keeps a sent frame until the server acknowledges it.
  void remember(const wire::PeerFrame& frame, std::string_view bytes);
  /// Does write() and remember() for a recorded frame. Returns false if its writes do not match the held rows.
  [[nodiscard]] bool repeat(const wire::PeerFrame& frame, std::string_view bytes);
  // Call these in order after decoding a tick. They add to its ChangeSet, and return false if it is malformed.
  void lose_removed_rows(const ChangeSet& changes);
  [[nodiscard]] bool change_authority(const wire::AuthorityChange& change, ChangeSet& changes);
  /// Forgets the frames that the tick acknowledges, and corrects the rows whose writes it refuses.
  [[nodiscard]] bool acknowledge(const wire::Tick& tick, ChangeSet& changes);
  /// Call it once the ChangeSet has been handled, since its corrections point into the held rows.
  void lose_removed_entities(const ChangeSet& changes);
  /// Does nothing for a row that is not held.
  void lose(RowRef row);

  [[nodiscard]] State state() const;
  /// The replica must be as it was when state() was called. Returns false if `state` does not match it.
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
  [[nodiscard]] SentWrites writes_to_correct() const;
  void distrust(RowRef row, const SentWrite& refused);
  [[nodiscard]] bool correct(RowRef row, const std::vector<SentWrite>& writes);

  Replica& replica_;
  std::map<RowRef, Held> held_;
  std::set<RowRef> correcting_;
  /// The frames after `applied_frame_`, each prefixed with its size.
  ByteQueue in_flight_;
  std::uint64_t applied_frame_ = 0;
  std::uint64_t sent_frame_ = 0;
};

}  // namespace mayfly::detail
