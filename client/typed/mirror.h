#pragma once

#include <spdlog/fwd.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "clock_estimator.h"
#include "latest_lane.h"
#include "mayfly/wire.pb.h"
#include "protocol/held_rows.h"
#include "protocol/replica.h"
#include "protocol/tick_decoder.h"
#include "typed_memory_budget.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// A client's copy of the server's world, for one connection. It takes ticks and gives frames, and does no I/O.
class Mirror final : private ReplicaObserver, private HeldRows::Observer {
 public:
  enum class Source : std::uint8_t { Server, Capture };

  struct Limits {
    std::size_t list_entries;
    std::size_t world_bytes;
    /// This build's schema, which says how large the game's values are.
    std::shared_ptr<const SchemaModel> own_model;
  };

  Mirror(std::shared_ptr<const SchemaModel> model, World& world, Source source, const Limits& limits);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() override = default;

  /// It leaves out the requests whose deadline is not after `now_ms`. After an error, nothing more can be applied.
  Result<> apply(std::string_view tick, std::uint64_t now_ms = 0);
  Result<> apply_datagram(std::string_view datagram);
  /// What the last of those two came to, for a capture.
  struct Applied {
    std::uint64_t number;
    bool from_datagram;
    /// Null if it was the tick just as it was given.
    const wire::Tick* tick;
  };
  [[nodiscard]] Applied applied() const { return applied_; }
  static Error malformed() { return {ErrorCode::Malformed, "the server sent a malformed tick"}; }
  [[nodiscard]] std::uint64_t update_count() const { return decoder_.update_count(); }
  /// Of the last tick.
  [[nodiscard]] const auto& refusals() const { return tick_.refusals(); }
  /// Whether the reactive components that are waiting take so much that later ticks had better wait.
  [[nodiscard]] bool is_frame_full() const { return typed_budget_.is_frame_full(); }
  /// What game code has done since the last call, as a PeerFrame that must be sent; empty if it did nothing.
  std::string_view take_frame();
  /// Removes every replicated entity from the world.
  void clear_world();

  // A replay calls these in place of take_frame(). False means that the capture is malformed.
  /// Puts back each value that game code has written since the last call.
  [[nodiscard]] bool undo_writes();
  /// Makes the writes and releases of a recorded PeerFrame.
  [[nodiscard]] bool repeat_frame(std::string_view frame);
  /// Becomes the mirror that the recording client had at another tick, and tells systems of the differences.
  [[nodiscard]] bool jump(Replica& goal, const HeldRows& goals_held_rows, std::uint64_t tick, bool synchronized);

  [[nodiscard]] Replica& replica() { return replica_; }
  [[nodiscard]] const HeldRows& held_rows() const { return held_rows_; }

  /// The last of the stream.
  [[nodiscard]] std::uint64_t tick() const { return tick_number_; }
  /// Of the stream or of a datagram.
  [[nodiscard]] std::uint64_t newest_tick() const { return newest_tick_; }
  /// What has come since the last call. Call it as each frame begins.
  Arrivals take_arrivals();
  [[nodiscard]] bool synchronized() const { return synchronized_; }
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return held_rows_.unacknowledged_bytes(); }

 private:
  void entity_added(std::uint64_t entity) override;
  bool row_added(RowRef row) override;
  bool row_changed(RowRef row, Leaves leaves) override;
  bool took_batch(const RowBatch& batch) override;
  void row_removed(RowRef row) override;
  void entity_removed(std::uint64_t entity, std::span<const RowRef> rows, RemovalReason reason) override;

  bool authority_changed(RowRef row, Authority authority) override;
  bool corrected(RowRef row, RowView values) override;

  Result<> parse(std::string_view tick);
  void renew_tick_if_bloated(std::size_t tick_bytes);
  [[nodiscard]] Error too_large();
  Result<> apply_parsed();
  [[nodiscard]] bool admits(const wire::Response& response);
  [[nodiscard]] bool deliver_messages();
  void update_connection();

  World& world_;
  Source source_;
  Replicator& replicator_;
  Projection& projection_;
  Replica replica_;
  TickDecoder decoder_;
  TypedMemoryBudget typed_budget_;
  HeldRows held_rows_;
  LatestLane lane_{replica_};
  wire::Tick tick_;
  Applied applied_{};
  /// The most that `tick_` can have grown by since it was new.
  std::size_t tick_growth_ = 0;
  /// What is reserved in the footprint for the tick that is being applied.
  std::size_t tick_reservation_ = 0;
  std::size_t max_list_entries_;
  std::uint64_t tick_number_ = 0;
  /// Of the stream or of a datagram.
  std::uint64_t newest_tick_ = 0;
  Arrivals arrivals_{.is_new_connection = true};
  bool synchronized_ = false;
  std::string frame_;
  RowChange change_;
};

}  // namespace mayfly::detail
