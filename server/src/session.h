#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "member.h"
#include "replica/journal.h"
#include "transport/message_stream.h"

namespace mayfly::detail {

/// A client that has been let in. It collects what is for this client alone, until the tick is sent.
class Session final : public Member {
 public:
  Session(PeerId id, Identity identity, Entity connection, std::unique_ptr<MessageStream> stream, Journal& journal)
      : Member(id, std::move(identity), connection), stream_(std::move(stream)), journal_(journal) {}

  [[nodiscard]] MessageStream& stream() const { return *stream_; }
  [[nodiscard]] bool has_world() const { return has_world_; }

  void tell_authority(RowRef row, Authority authority) override;
  void deliver_request(const wire::Request& request, const Member& caller) override;
  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override;

  /// Counts a frame as dealt with. Refusals that follow are about it.
  void acknowledge_frame();
  void refuse(const wire::Write& write);

  /// The parts of a Tick that are the same for other clients.
  struct SharedParts {
    std::string_view number;
    /// The snapshot, for a client that does not have the world yet.
    std::string_view state;
    std::string_view events;
  };
  /// Sends nothing if there is nothing to say.
  void send_tick(SharedParts shared, std::size_t max_queued_bytes);

 private:
  struct AuthorityNews {
    RowRef row;
    Authority authority;
    std::uint64_t epoch;
  };

  wire::Tick& news();
  void encode_news();

  std::unique_ptr<MessageStream> stream_;
  Journal& journal_;
  std::vector<AuthorityNews> authority_news_;
  wire::Tick news_;
  bool has_news_ = false;
  std::string encoded_news_;
  std::uint64_t frame_count_ = 0;
  bool has_world_ = false;
  /// The snapshot's share of the queue, which the client had no way to avoid.
  std::size_t excused_bytes_ = 0;
};

}  // namespace mayfly::detail
