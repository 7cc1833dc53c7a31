#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "capture/client_playback.h"
#include "mayfly/frame/scene.h"
#include "mayfly/replay.h"
#include "record_player.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {

/// Replaces a client's connection during a replay. It decides when frames run, and plays one recorded frame in each.
class Replayer final : public Replay, public FramePacer {
 public:
  /// Leaves the world alone until start(). Throws CaptureError.
  Replayer(const std::string& path, std::string_view client, ClientWorld& client_world);

  /// Some may be empty.
  [[nodiscard]] std::vector<std::string> warnings() { return {playback_.file().warning(), client_playback_.warning()}; }

  void start();
  void begin_frame(Frame& frame);
  void end_frame();

  [[nodiscard]] const FrameTiming& timing() const { return record_player_.timing(); }
  [[nodiscard]] bool has_left() const { return record_player_.has_left(); }
  /// Set once the replay is over.
  [[nodiscard]] const std::optional<Result<>>& outcome() const { return outcome_; }

  void advance_time(Seconds elapsed) override;
  [[nodiscard]] bool is_frame_due() override;
  [[nodiscard]] double alpha() const override;

  void pause() override { paused_ = true; }
  void resume() override { paused_ = false; }
  [[nodiscard]] bool paused() const override { return paused_; }
  void step(std::int64_t frames) override;
  void set_speed(double speed) override;
  [[nodiscard]] double speed() const override { return speed_; }
  void seek(std::uint64_t tick) override;
  void seek(Seconds time) override;
  void set_pause_at_end(bool pause) override { pauses_at_end_ = pause; }
  void close() override { is_closing_ = true; }
  [[nodiscard]] Seconds time() const override { return since_start(playback_.moment().time()); }
  [[nodiscard]] Seconds duration() const override { return since_start(playback_.index().end().time()); }
  [[nodiscard]] std::uint64_t first_tick() const override { return ticks().first; }
  [[nodiscard]] std::uint64_t last_tick() const override { return ticks().last; }
  [[nodiscard]] std::vector<Mark> marks() const override;

 private:
  struct Goal {
    enum class Kind : std::uint8_t { Here, Tick, Time };
    Kind kind;
    std::uint64_t number = 0;
    Seconds time{};
    /// The number of frames to step back from that position.
    std::uint64_t frames_back = 0;
  };

  template <class Work>
  void attempt(Work work);
  [[nodiscard]] Seconds since_start(std::int64_t time) const;
  [[nodiscard]] const capture::Index::Connection* connection_with(std::uint64_t tick) const;
  [[nodiscard]] TickRange ticks() const;
  void discard_live_actions();
  void go_to(Goal goal);
  void jump();
  void play_input(Frame& frame);

  Playback playback_;
  ClientPlayback client_playback_;

  RecordPlayer record_player_;

  bool paused_ = false;
  double speed_ = 1;
  bool pauses_at_end_ = false;
  bool is_closing_ = false;
  std::optional<Goal> goal_;
  std::uint64_t steps_left_ = 0;
  std::optional<Result<>> outcome_;

  /// As in Loop, the playback position stays at or just ahead of this clock.
  Seconds clock_{};
  Seconds time_before_{};
  /// Where rewinding stops.
  Seconds earliest_{};
  int frames_in_step_ = 0;
  /// The world's current connection, numbered as in Moment.
  std::uint64_t connection_ = 0;
  bool is_in_recorded_frame_ = false;
};

}  // namespace mayfly::detail
