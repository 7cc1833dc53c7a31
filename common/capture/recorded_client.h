#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "recorded.h"

namespace mayfly::detail {

class RecordedClient final : public Recorded {
 public:
  struct Connection {
    Connection(capture::Joined joined, const std::shared_ptr<const SchemaModel>& model, PendingRequests& requests)
        : joined(std::move(joined)), model(model), replica(model, requests) {}

    capture::Joined joined;
    /// The server's schema.
    std::shared_ptr<const SchemaModel> model;
    ClientReplica replica;
    std::uint64_t newest_datagram = 0;
  };

  /// `model` is the header's.
  explicit RecordedClient(std::shared_ptr<const SchemaModel> model) : model_(std::move(model)) {}

  [[nodiscard]] bool load(const capture::Keyframe& keyframe);
  [[nodiscard]] bool apply(const capture::Record& record, const ChangeHandler& handle) override;
  void save(capture::Keyframe& keyframe) override;
  [[nodiscard]] ClientReplica* replica() override { return connection_ ? &connection_->replica : nullptr; }

  /// Null between connections.
  [[nodiscard]] Connection* connection() { return connection_.get(); }
  /// The pending requests, by id.
  [[nodiscard]] const std::map<std::uint64_t, capture::Call>& calls() const { return calls_; }

 private:
  void add_call(const capture::Call& call);
  [[nodiscard]] bool join(const capture::Joined& joined);
  [[nodiscard]] bool receive(const capture::Received& received, const ChangeHandler& handle);
  [[nodiscard]] bool load_held_rows(const capture::Keyframe& keyframe);

  std::shared_ptr<const SchemaModel> model_;
  PendingRequests requests_;
  std::unique_ptr<Connection> connection_;
  std::map<std::uint64_t, capture::Call> calls_;
  wire::PeerFrame frame_;
};

/// The schema of the server that a client joined; null if it is malformed. `model` is the header's.
std::shared_ptr<const SchemaModel> model_of(const capture::Joined& joined, const SchemaModel& model);

/// Adds a client's replica, held rows and unacknowledged frames to its keyframe.
void add_replica(ClientReplica& replica, capture::Keyframe& keyframe);

CommandTarget target_of(const capture::Call& call);

}  // namespace mayfly::detail
