#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "client_directory.h"
#include "frame_splitter.h"

namespace mayfly::detail {

/// Takes what this server's clients do to copies to the entities' owners, each entity's items in order. A client's
/// frame is acknowledged when all its parts have been applied.
class FrameForwarder {
 public:
  FrameForwarder(ZoneContext& context, const ClientDirectory& directory) : context_(context), directory_(directory) {}

  /// As Zone::forward().
  bool forward(RemotePeer& client, const wire::PeerFrame& frame);
  /// Sends the parts that have been waiting. Only with `may_apply` does it change this server's own entities.
  void pump(bool may_apply);
  /// Whether a request from the client would overtake its earlier writes.
  [[nodiscard]] bool holds_back(PeerId client) const;

  /// Passes on a request for a client that has authority over a copy.
  void deliver(const zone::ClientRequest& relayed);
  void apply(const zone::PartResult& result);
  void bounce(std::uint64_t part);
  /// Refuses the parts that were sent to a server that has died.
  void forget(ServerId server);

 private:
  struct Part : FrameSplitter::Part {
    /// Its frame's number, which counts only the frames that have come here.
    std::uint64_t number = 0;
    /// 0 unless it has been sent.
    ServerId server = 0;
    /// Where its entities were when it was last sent.
    std::map<std::uint64_t, Location> locations{};
    std::optional<TimePoint> bounced_at{};
  };
  struct OpenFrame {
    TimePoint received_at;
    std::size_t open_parts = 0;
    std::vector<wire::Refusal> refusals{};
  };
  struct Sender {
    std::deque<OpenFrame> frames;
    std::uint64_t first_number = 0;
    std::list<Part> parts;

    OpenFrame& frame_of(const Part& part) { return frames[part.number - first_number]; }
  };
  using Position = std::list<Part>::iterator;
  /// The last of the parts so far that has each entity.
  using EarlierParts = std::map<std::uint64_t, const Part*>;
  struct RelayedRequest {
    PeerId client;
    std::uint64_t route;
    std::uint64_t entity;
    TimePoint deadline;
  };

  [[nodiscard]] bool is_copy(std::uint64_t entity) const;
  [[nodiscard]] std::map<std::uint64_t, Location> locate(const Part& part) const;
  void pump(RemotePeer& client, Sender& sender, bool may_apply);
  [[nodiscard]] bool must_wait(const Part& part, const EarlierParts& earlier) const;
  /// Replaces a part whose entities are on two servers, and returns the first of the new ones.
  Position split_again(Sender& sender, Position part);
  void send(RemotePeer& client, Position part, ServerLink& link);
  void apply_here(RemotePeer& client, OpenFrame& open, const wire::PeerFrame& frame);
  static Position refuse(Sender& sender, Position part);
  static Position finish(Sender& sender, Position part);
  void acknowledge(RemotePeer& client, Sender& sender);

  ZoneContext& context_;
  const ClientDirectory& directory_;
  std::map<PeerId, Sender> senders_;
  /// By the FramePart's id.
  std::map<std::uint64_t, std::pair<PeerId, Position>> sent_;
  std::uint64_t last_part_ = 0;
  /// By the id under which the client has it.
  std::map<std::uint64_t, RelayedRequest> relayed_;
  FrameSplitter splitter_{[this](std::uint64_t id) {
    const auto found = relayed_.find(id);
    return found != relayed_.end() ? found->second.entity : FrameSplitter::this_server;
  }};
};

}  // namespace mayfly::detail
