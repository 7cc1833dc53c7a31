#pragma once

#include <memory>
#include <optional>
#include <string>

#include "capture/recorded_client.h"
#include "presence.h"

namespace mayfly::detail {

/// Does to a client's world what a client's records say, through the code that a live connection drives. It throws
/// CaptureError.
class RecordPlayer {
 public:
  /// `own_model` is this build's, and `recorded_model` that of the capture's header.
  RecordPlayer(World& world, Presence& presence, std::shared_ptr<const SchemaModel> own_model,
               std::shared_ptr<const SchemaModel> recorded_model, std::string name);

  void check_schema(const SchemaModel& servers) const;
  void play(const capture::Record& record);
  /// Takes back all that game code has written, said and asked since the last call.
  void discard_live_actions();

  /// Brings the world to a state at another place in the capture. False means that it had to leave a connection first,
  /// and that the rest must wait for the next frame.
  [[nodiscard]] bool jump(RecordedClient& state, std::uint64_t tick, bool is_same_connection);

 private:
  void join(const capture::Joined& joined);
  void ask(const capture::Call& call);
  void require(bool is_valid) const;

  World& world_;
  Replicator& replicator_;
  Presence& presence_;
  std::shared_ptr<const SchemaModel> own_model_;
  std::shared_ptr<const SchemaModel> recorded_model_;
  std::string name_;
};

}  // namespace mayfly::detail
