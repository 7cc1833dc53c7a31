#pragma once

#include <string_view>

#include "capture/recorder.h"
#include "client_world.h"
#include "mayfly/client_options.h"
#include "net/network.h"

namespace mayfly::detail {

/// Records every input to a client's systems, in order.
class ClientRecorder final : public Recorder, private OutgoingRequests::Observer {
 public:
  ClientRecorder(const ClientOptions& options, const std::shared_ptr<const SchemaModel>& model, Scene& scene,
                 const ClientWorld& client_world, const Network& network, spdlog::logger& logger);
  ClientRecorder(const ClientRecorder&) = delete;
  ClientRecorder& operator=(const ClientRecorder&) = delete;
  ~ClientRecorder() override { replicator_.outgoing_requests().set_observer(nullptr); }

  /// A replay is not recorded.
  void set_replaying(bool replaying) { is_replaying_ = replaying; }

  void joined(const Admission& admission, const Connection& connection);
  /// Call it from the ChangeSet's handler.
  void received(const ChangeSet& changes);
  void sent(std::string_view frame);
  void left(const Disconnected& end);
  void frame_started(Seconds dt, const FrameTiming& timing);
  void frame_ended();

 private:
  [[nodiscard]] bool is_listening() const { return is_recording() && !is_replaying_; }
  void describe(capture::Header& header) const override;
  void describe(capture::Keyframe& keyframe) override;
  [[nodiscard]] Result<> check_start() const override;
  [[nodiscard]] bool is_in_frame() const override { return scene_.in_frame(); }
  [[nodiscard]] std::uint64_t tick() const override { return session_.server_tick(); }
  [[nodiscard]] TimePoint now() const override { return network_.now(); }

  void opened(const OutgoingRequests::Entry& call) override;
  void gave_up(RequestId id, CommandStatus status, std::string_view message) override;
  void describe(const OutgoingRequests::Entry& call, capture::Call& recorded) const;

  const SchemaModel& model_;
  Scene& scene_;
  Replicator& replicator_;
  const ClientWorld& client_world_;
  ClientSession& session_;
  const Network& network_;
  /// Kept whether or not anything is recording, since that may start at any time.
  capture::Joined joined_;
  bool is_replaying_ = false;
  bool has_started_frame_ = false;
};

}  // namespace mayfly::detail
