#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "capture/playback.h"
#include "capture/tick_comparer.h"
#include "server_access.h"
#include "write_translator.h"

namespace mayfly::detail {

/// Gives a server what a capture's clients gave the recorded one, and compares each tick that comes of it. It throws
/// CaptureError.
class Script final : public Director {
 public:
  /// `model` is the present code's, with the capture's precision of Position.
  Script(Playback& playback, const std::shared_ptr<const SchemaModel>& model);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script() override;

  /// For the server, which it must outlive.
  [[nodiscard]] std::unique_ptr<Network> make_network();

  /// The tick that is to be run next; null once there is no more to compare.
  const capture::ServerTick* upcoming();
  [[nodiscard]] const std::optional<Difference>& difference() const { return difference_; }

  void let_pass(Seconds /*elapsed*/) override { is_frame_due_ = true; }
  [[nodiscard]] bool is_frame_due() override { return std::exchange(is_frame_due_, false); }
  [[nodiscard]] double alpha() const override { return 1; }

  Seconds feed(Hub& hub) override;
  void before_sending() override;
  void observe(const capture::ServerTick& tick) override;

 private:
  struct Puppet;

  void admit(Hub& hub, const capture::Joined& joined);
  void speak(const capture::ClientTick& news);
  [[nodiscard]] Puppet& puppet(std::uint64_t client);

  Playback& playback_;
  RecordedServer& recorded_;
  RecordedServer present_;
  WriteTranslator translator_;
  TickComparer comparer_;
  TickDigest recorded_digest_;
  TickDigest present_digest_;
  std::optional<Difference> difference_;

  TimePoint now_{};
  const Network* network_ = nullptr;
  std::map<std::uint64_t, std::unique_ptr<Puppet>> puppets_;
  bool is_frame_due_ = false;
  /// The server is in a tick for which the capture had input.
  bool is_fed_ = false;
};

}  // namespace mayfly::detail
