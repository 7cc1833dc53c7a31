#pragma once

#include <memory>
#include <optional>
#include <string>

#include "capture/recorded_client.h"
#include "client_world.h"

namespace mayfly::detail {

/// Applies a client's records to its session and its world, through the code that a live connection uses. It throws
/// CaptureError.
class RecordPlayer {
 public:
  /// `recorded_model` is that of the capture's header.
  RecordPlayer(ClientWorld& client_world, std::shared_ptr<const SchemaModel> recorded_model, std::string name);

  /// The timing of the last recorded frame.
  [[nodiscard]] const FrameTiming& timing() const { return timing_; }
  [[nodiscard]] bool has_joined() const { return client_world_.has_joined(); }
  /// True if Disconnected has been posted and no connection has been joined since.
  [[nodiscard]] bool has_left() const { return has_left_; }

  void check_schema(const SchemaModel& servers) const;
  void play(const capture::Record& record);
  /// Discards the writes, events and requests that game code has made since the last call.
  void discard_live_actions();

  /// Seeks the world to `state`. Returns false if it had to leave a connection first: call it again in the next frame.
  [[nodiscard]] bool jump(RecordedClient& state, std::uint64_t tick, bool is_same_connection);

 private:
  void join(const capture::Joined& joined);
  void leave(const Disconnected& end);
  void ask(const capture::Call& call);
  [[nodiscard]] ChangeHandler handler();
  void require(const Result<>& applied) const;
  void require(bool is_valid) const;

  World& world_;
  Replicator& replicator_;
  ClientWorld& client_world_;
  ClientSession& session_;
  std::shared_ptr<const SchemaModel> recorded_model_;
  std::string name_;
  FrameTiming timing_;
  bool has_left_ = false;
};

}  // namespace mayfly::detail
