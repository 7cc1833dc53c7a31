#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "protocol/held_rows.h"
#include "recorded.h"

namespace mayfly::detail {

class RecordedClient final : public Recorded {
 public:
  struct Connection {
    Connection(capture::Joined joined, const std::shared_ptr<const SchemaModel>& model)
        : joined(std::move(joined)), model(model), scenery(model), held_rows(scenery.replica()) {}

    capture::Joined joined;
    /// The server's.
    std::shared_ptr<const SchemaModel> model;
    Scenery scenery;
    HeldRows held_rows;
    bool synchronized = false;
    std::uint64_t newest_datagram = 0;
  };

  /// `model` is the header's.
  explicit RecordedClient(std::shared_ptr<const SchemaModel> model) : model_(std::move(model)) {}

  [[nodiscard]] bool load(const capture::Keyframe& keyframe);
  [[nodiscard]] bool apply(const capture::Record& record, TickObserver* observer) override;
  void save(capture::Keyframe& keyframe) override;
  [[nodiscard]] Scenery* scenery() override { return connection_ ? &connection_->scenery : nullptr; }

  /// Null between connections.
  [[nodiscard]] Connection* connection() { return connection_.get(); }
  /// Those that wait for an answer, by id.
  [[nodiscard]] const std::map<std::uint64_t, capture::Call>& calls() const { return calls_; }

 private:
  [[nodiscard]] bool join(const capture::Joined& joined);
  [[nodiscard]] bool receive(const capture::Received& received, TickObserver* observer);
  [[nodiscard]] bool load_held_rows(const capture::Keyframe& keyframe);

  std::shared_ptr<const SchemaModel> model_;
  std::unique_ptr<Connection> connection_;
  std::map<std::uint64_t, capture::Call> calls_;
  wire::PeerFrame frame_;
};

/// The schema of the server that a client joined; null if it is malformed. `model` is the header's.
std::shared_ptr<const SchemaModel> model_of(const capture::Joined& joined, const SchemaModel& model);

/// Adds to a client's keyframe what it has of the world, and what it has written.
void add_mirror(Replica& replica, const HeldRows& held_rows, capture::Keyframe& keyframe);

}  // namespace mayfly::detail
