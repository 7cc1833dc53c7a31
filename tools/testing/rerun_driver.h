#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "capture/playback.h"
#include "capture/tick_comparer.h"
#include "recorded_store.h"
#include "room/tick_driver.h"
#include "server/server_access.h"
#include "write_translator.h"

namespace mayfly::detail {

/// Feeds a server the client input from a capture, and compares each resulting tick with the recorded one. It throws
/// CaptureError.
class RerunDriver final : public TickDriver {
 public:
  /// `model` is the current build's schema, with the capture's precision of Position.
  RerunDriver(Playback& playback, const std::shared_ptr<const SchemaModel>& model);
  RerunDriver(const RerunDriver&) = delete;
  RerunDriver& operator=(const RerunDriver&) = delete;
  ~RerunDriver() override;

  /// Makes the server's network. The driver must outlive the server.
  [[nodiscard]] std::unique_ptr<Network> make_network();

  /// Call it before the game sets the server up.
  void attach_store(TickProcessor& processor);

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
  /// Owned by the server.
  RecordedStore* store_ = nullptr;
  std::map<std::uint64_t, std::unique_ptr<RecordedPeer>> peers_;
  bool is_frame_due_ = false;
  /// True during a tick for which feed() supplied input.
  bool is_fed_ = false;
};

}  // namespace mayfly::detail
