#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "core/byte_queue.h"
#include "mayfly/wire.pb.h"
#include "reactive/projection.h"
#include "replica/replica.h"

namespace mayfly::detail {

/// The rows that this client writes. For them the world runs ahead of the replica, by the frames still in flight.
///
/// After a refusal it is not enough to take the server's value, since later writes may yet be accepted. Nor can those
/// simply be replayed on top: a player who was refused a teleport would keep walking from the far end, and be refused
/// for ever. So the refused leaves fall back at once, and whatever was sent for them before that is *distrusted*: it
/// counts only if the server turns out to accept it.
class HeldRows {
 public:
  HeldRows(Replica& replica, Projection& projection) : replica_(replica), projection_(projection) {}

  void gain(RowRef row);
  void lose(RowRef row);

  /// Adds to `frame` what game code has changed in the row, if anything.
  Result<> write(RowRef row, std::uint32_t group, wire::PeerFrame& frame);
  /// Keeps a frame that was sent, until the server has dealt with it.
  void remember(std::string_view frame);
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return in_flight_.size(); }

  /// Takes the tick's verdicts, once its state has been applied. False means that they make no sense.
  [[nodiscard]] bool settle(const wire::Tick& tick);

 private:
  struct Held {
    /// What the server will have if it accepts all that is trusted.
    Row sent;
    /// For each column and then each blob, the last distrusted frame. Empty until something is refused.
    std::vector<std::uint64_t> distrusted_until;
  };

  struct SentWrite {
    std::uint64_t frame;
    wire::Write write;
  };
  using SentWrites = std::map<RowRef, std::vector<SentWrite>>;

  [[nodiscard]] SentWrites writes_to_correct() const;
  void distrust(RowRef row, const SentWrite& refused);
  [[nodiscard]] bool correct(RowRef row, const std::vector<SentWrite>& writes);

  Replica& replica_;
  Projection& projection_;
  std::map<RowRef, Held> held_;
  std::set<RowRef> correcting_;
  /// Each frame after `applied_frame_`, behind its size.
  ByteQueue in_flight_;
  std::uint64_t applied_frame_ = 0;
  std::uint64_t sent_frame_ = 0;
  RowChange change_;
};

}  // namespace mayfly::detail
