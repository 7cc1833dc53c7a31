#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "member.h"
#include "replica/journal.h"
#include "transport/message_stream.h"
#include "view/view.h"

namespace mayfly::capture {
class ClientTick;
}

namespace mayfly::detail {

/// A client that has been let in. It collects what is for this client alone, until the tick is sent.
class Session final : public Member {
 public:
  Session(PeerId id, Identity identity, Entity connection, std::unique_ptr<MessageStream> stream, const Survey& survey)
      : Member(id, std::move(identity), connection),
        stream_(std::move(stream)),
        journal_(survey.journal),
        view_(survey, *this) {}

  [[nodiscard]] MessageStream& stream() const { return *stream_; }
  [[nodiscard]] View& view() { return view_; }

  [[nodiscard]] std::size_t waiting_bytes() const override { return stream_->unsent_bytes() + response_bytes_; }
  [[nodiscard]] bool is_behind() const override { return stream_->unsent_bytes() > behind_bytes; }
  [[nodiscard]] bool available() const override { return !draining && !stalled; }
  void tell_authority(RowRef row, Authority authority) override;
  void deliver_request(const wire::Request& request, const Member& caller) override;
  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override;
  void show_changes_since(Journal::Stamp stamp) override;

  void change_identity(Identity identity);
  /// Counts a frame as dealt with. Refusals that follow are about it.
  void acknowledge_frame();
  void refuse(const wire::Write& write);

  /// Drops the news of components that the client may not hear of.
  void keep_news_that(const Reveal& reveal);
  /// From before the oldest request that a handler has answered in this tick.
  [[nodiscard]] std::optional<Journal::Stamp> oldest_answered() const { return oldest_answered_; }

  /// The parts of a Tick that may be the same for other clients.
  struct SharedParts {
    std::string_view number;
    std::string_view state;
    std::string_view events;
  };
  /// Sends nothing if there is nothing to say.
  void send_tick(SharedParts shared, std::size_t max_queued_bytes);

  /// It has asked to hand everything over and leave.
  bool draining = false;
  /// It is a worker whose game has stopped stepping.
  bool stalled = false;
  TimePoint last_step{};
  /// What a capture has been told of it.
  struct Recorded {
    /// Null outside a tick that is being recorded.
    capture::ClientTick* news = nullptr;
    std::shared_ptr<const Identity> identity{};
    Traffic traffic{};
  } recorded;

 private:
  static constexpr std::size_t behind_bytes = std::size_t{256} * 1024;

  struct AuthorityNews {
    RowRef row;
    Authority authority;
    std::uint64_t epoch;
  };

  wire::Tick& news();
  void encode_news();

  std::unique_ptr<MessageStream> stream_;
  Journal& journal_;
  View view_;
  std::vector<AuthorityNews> authority_news_;
  wire::Tick news_;
  bool has_news_ = false;
  std::string encoded_news_;
  std::optional<Journal::Stamp> oldest_answered_;
  std::size_t response_bytes_ = 0;
  std::uint64_t frame_count_ = 0;
  bool has_had_tick_ = false;
  bool told_synchronized_ = false;
  /// What has been queued although it was behind.
  std::size_t overdue_bytes_ = 0;
};

}  // namespace mayfly::detail
