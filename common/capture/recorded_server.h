#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "recorded.h"
#include "recorded_view.h"
#include "records.h"

namespace mayfly::detail {

class RecordedServer final : public Recorded {
 public:
  struct Client {
    capture::Joined joined;
    capture::GivenInterest interest;
    bool is_owed = false;
    bool synchronized = false;
    RecordedView view;
  };

  /// The payload of the call is left out.
  struct AnsweredCall {
    capture::Call call;
    capture::Answer answer;
  };

  explicit RecordedServer(std::shared_ptr<const SchemaModel> model) : replica_(std::move(model), no_requests_) {}

  [[nodiscard]] bool load(const capture::Keyframe& keyframe);
  /// While `handle` runs, the views and the writers are those from before the tick.
  [[nodiscard]] bool apply(const capture::Record& record, const ChangeHandler& handle) override;
  void save(capture::Keyframe& keyframe) override;
  /// Each row's `writer` is a client's number.
  [[nodiscard]] ClientReplica* replica() override { return &replica_; }

  /// Null unless the client is connected.
  [[nodiscard]] const Client* find(std::uint64_t client) const;
  /// Also works for the server, and for a client that left in the last tick.
  [[nodiscard]] wire::Identity identity_of(std::uint64_t client) const;
  /// The requests answered in the last tick.
  [[nodiscard]] const std::vector<AnsweredCall>& answered() const { return answered_; }

 private:
  void follow_connections(const capture::ServerTick& tick);
  void follow_commands(const capture::ServerTick& tick);
  [[nodiscard]] bool follow_view(const PastValues& values, const capture::ClientTick& news);
  [[nodiscard]] bool follow_owners(const Pairs& owners);
  [[nodiscard]] bool follow_authority(const capture::AuthorityChange& change);

  /// The world ticks of a server's capture hold no responses.
  PendingRequests no_requests_;
  ClientReplica replica_;
  std::map<std::uint64_t, Client> clients_;
  std::map<std::uint64_t, wire::Identity> just_left_;
  /// By caller and id.
  std::map<std::pair<std::uint64_t, std::uint64_t>, capture::Call> calls_;
  std::vector<AnsweredCall> answered_;
};

/// Null if the tick has nothing about that client.
const capture::ClientTick* client_tick_of(const capture::ServerTick& tick, std::uint64_t client);

/// Adds to a server's keyframe the rows that clients write.
void add_writers(Replica& replica, capture::Keyframe& keyframe);
/// Adds to a server's keyframe the entities that are copies of another server's.
void add_owners(const Replica& replica, capture::Keyframe& keyframe);

}  // namespace mayfly::detail
