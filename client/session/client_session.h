#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client_connection.h"
#include "clock_estimator.h"
#include "protocol/client_replica.h"

namespace mayfly::detail {

/// The clock's inputs for a frame, besides dt. Captures record them, so that the clock behaves the same in a replay.
struct FrameTiming {
  Duration round_trip{};
  /// Game time was paused or skipped just before the frame.
  bool was_interrupted = false;
};

/// The whole client side of the protocol: handshake, resume, replica, authority, pending requests and the clock. It
/// turns bytes and time into ChangeSets, and has no I/O and no game types.
///
/// A frame is connection().update(), receive(), and then send() or pulse(). If the server breaks the protocol or a
/// limit, the session closes the stream, whose end() says why.
class ClientSession {
 public:
  struct Receiver {
    /// Called when a connection's first tick has arrived, with a replica that is still empty.
    std::function<void()> on_join{};
    ChangeHandler on_changes{};
    /// Called after each ChangeSet. Returning true defers later ticks to the next receive().
    std::function<bool()> is_full{};
  };

  /// `own_model` is the schema that the server's must be compatible with. An empty one is compatible with all.
  ClientSession(const Clock& clock, std::shared_ptr<const SchemaModel> own_model, const SessionOptions& options = {});

  [[nodiscard]] ClientConnection& connection() { return connection_; }
  [[nodiscard]] const ClientConnection& connection() const { return connection_; }
  /// Add each request before sending it. Its response then comes in a ChangeSet.
  [[nodiscard]] PendingRequests& requests() { return requests_; }
  /// Null until the first tick. It outlives the stream, until drop_replica().
  [[nodiscard]] ClientReplica* replica() const { return replica_.get(); }
  /// The last tick received on the reliable stream. It keeps its value after drop_replica().
  [[nodiscard]] std::uint64_t server_tick() const { return replica_ ? replica_->tick() : last_tick_; }
  [[nodiscard]] bool is_worker() const;

  /// Applies the ticks and datagrams that have arrived.
  void receive(const Receiver& receiver);
  /// Gives each request its deadline and sends the frame. There must be a replica. The result is the bytes that were
  /// sent, valid until the next call.
  std::string_view send(wire::PeerFrame& frame);
  /// Call it in a frame with nothing to send. A worker must show the server that it is still stepping.
  void pulse();
  /// Call it after each frame, so that the server can tell a pause in the writes from the link's jitter.
  void end_frame() { last_frame_ = clock_.now(); }

  /// Opens a replica for a replay, which applies the recorded ticks itself. `model` is the server's schema.
  void open_recorded_replica(std::shared_ptr<const SchemaModel> model, double ticks_per_second);
  void drop_replica();

  /// The clock runs, and round trips are measured, only from the first call on.
  const ServerClock& start_clock();
  /// Sends a probe if one is due, and returns the smoothed round trip.
  Duration measure_round_trip();
  /// Call it once in each frame, after receiving.
  void advance_clock(Seconds dt, const FrameTiming& timing);
  /// Moves ServerClock::view_tick() to a point in the latest frame, from 0 at its start to 1 at its end.
  void set_view(double alpha) { estimator_.draw(alpha); }

 private:
  void open_replica(std::shared_ptr<const SchemaModel> model, double ticks_per_second, bool is_live);
  void join();
  void gather_datagrams(MessageStream& stream);
  /// Follows each tick or datagram. Returns whether to apply the next one.
  bool finish_applying(const Result<>& applied, const Receiver& receiver);
  void note_changes(const ChangeSet& changes);
  void enforce_send_limit(MessageStream& stream) const;

  const Clock& clock_;
  SessionOptions options_;
  ClientConnection connection_;
  PendingRequests requests_;
  std::unique_ptr<ClientReplica> replica_;
  std::uint64_t last_tick_ = 0;
  /// The identity that the server has sent since the handshake, if any.
  std::optional<Identity> new_identity_;

  /// The received datagrams and their ticks, sorted by tick.
  std::vector<std::pair<std::uint64_t, std::string_view>> datagrams_;
  wire::PeerFrame releases_;
  std::string sent_;
  TimePoint next_pulse_{};
  TimePoint last_frame_{};
  TimePoint last_write_{};

  ClockEstimator estimator_;
  RoundTrip round_trip_;
  Seconds tick_duration_{0.02};
  bool is_clock_started_ = false;
};

}  // namespace mayfly::detail
