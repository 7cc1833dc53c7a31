#pragma once

#include <cstdint>
#include <optional>

#include "capture/recorded_server.h"
#include "recording.h"

namespace mayfly::tool {

/// A Playback that is limited to a recording's ticks, and can be reused after a read error. It also follows what one
/// client of a server's capture was sent.
class Playhead {
 public:
  /// `client` is 0 for the whole world. A client's own capture ignores it.
  explicit Playhead(const Recording& recording, std::uint64_t client = 0) : recording_(recording) {
    set_client(client);
  }

  [[nodiscard]] std::uint64_t client() const { return client_; }
  /// Takes effect with the next seek.
  void set_client(std::uint64_t client);

  /// Plays through `tick`, and stops just before the next tick.
  void seek(std::uint64_t tick);
  /// As Playback::next_up_to(). `handle` gets the changes to shown(), while the world's removed rows are readable too.
  const capture::Record* play_up_to(std::uint64_t tick, const detail::ChangeHandler& handle = nullptr);

  /// Whether playback can continue without a seek.
  [[nodiscard]] bool is_valid() const { return is_valid_; }

  // Valid only after a seek.
  [[nodiscard]] detail::Playback& playback() { return *playback_; }
  [[nodiscard]] std::uint64_t tick() const { return playback_->moment().tick(); }
  [[nodiscard]] detail::Replica& world() { return playback_->state().replica()->rows(); }
  /// The client's rows, at the same places as the world's; or the world. A client that is not connected has none.
  [[nodiscard]] detail::Replica& shown() { return view_ ? view_->rows() : world(); }
  /// Null unless this is a server's capture and the client is connected.
  [[nodiscard]] const detail::RecordedServer::Client* find_client(std::uint64_t number);

 private:
  void load_view();
  const capture::Record* play_for_client(const capture::ServerTick& tick, const detail::ChangeHandler& handle);

  const Recording& recording_;
  std::uint64_t client_ = 0;
  std::optional<detail::Playback> playback_;
  detail::PendingRequests no_requests_;
  std::optional<detail::ClientReplica> view_;
  bool is_valid_ = false;
};

}  // namespace mayfly::tool
