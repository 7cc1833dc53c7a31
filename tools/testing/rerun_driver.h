#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "capture/playback.h"
#include "capture/tick_comparer.h"
#include "room/tick_driver.h"
#include "server/server_access.h"
#include "write_translator.h"

namespace mayfly::detail {

/// Gives a server what a capture's clients gave the recorded one, and compares each tick that comes of it. It throws
/// CaptureError.
class RerunDriver final : public TickDriver {
 public:
  /// `model` is the present code's, with the capture's precision of Position.
  RerunDriver(Playback& playback, const std::shared_ptr<const SchemaModel>& model);
  RerunDriver(const RerunDriver&) = delete;
  RerunDriver& operator=(const RerunDriver&) = delete;
  ~RerunDriver() override;

  /// For the server, which it must outlive.
  [[nodiscard]] std::unique_ptr<Network> make_network();

  /// The tick that is to be run next; null once there is no more to compare.
  const capture::ServerTick* upcoming();
  [[nodiscard]] const std::optional<Difference>& difference() const { return difference_; }

  void advance_time(Seconds /*elapsed*/) override { is_frame_due_ = true; }
  [[nodiscard]] bool is_frame_due() override { return std::exchange(is_frame_due_, false); }
  [[nodiscard]] double alpha() const override { return 1; }

  Seconds feed(TickProcessor& processor) override;
  void before_sending() override;
  void observe(const capture::ServerTick& tick) override;

 private:
  struct RecordedPeer;

  void admit(TickProcessor& processor, const capture::Joined& joined);
  void send_input(const capture::ClientTick& news);
  [[nodiscard]] RecordedPeer& peer_of(std::uint64_t client);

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
  std::map<std::uint64_t, std::unique_ptr<RecordedPeer>> peers_;
  bool is_frame_due_ = false;
  /// The server is in a tick for which the capture had input.
  bool is_fed_ = false;
};

}  // namespace mayfly::detail
