#include "replayer.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "capture/records.h"

namespace mayfly::detail {
namespace {

/// A replay that cannot keep up with its speed skips time, so that it still draws.
constexpr int max_frames_per_step = 256;

}  // namespace

Replayer::Replayer(const std::string& path, std::string_view client, ClientWorld& client_world)
    : playback_(path),
      client_playback_(ClientPlayback::to_play(playback_, client)),
      record_player_(client_world, playback_.model(), playback_.file().name()) {
  if (!client.empty()) client_playback_.rewind();
  // A connection's own schema is checked when it is joined.
  if (!playback_.header().is_clients()) record_player_.check_schema(*playback_.model());
  clock_ = time_before_ = time();
  if (!playback_.header().is_clients()) earliest_ = time();
}

template <class Work>
void Replayer::attempt(Work work) {
  if (outcome_) return;
  try {
    work();
  } catch (const CaptureError& failure) {
    outcome_ = failure.error();
  }
}

void Replayer::start() {
  attempt([this] {
    // If the capture starts disconnected, no seek is needed, and the first frame is the first recorded one.
    const std::unique_ptr<RecordedClient> state = client_playback_.state();
    if (state->connection() != nullptr || !record_player_.jump(*state, 0, true)) goal_ = Goal{Goal::Kind::Here};
  });
}

void Replayer::begin_frame(Frame& frame) {
  frame.replay = true;
  frame.dt = {};
  ++frames_in_step_;
  discard_live_actions();
  attempt([&] {
    if (is_closing_) {
      outcome_.emplace();
    } else if (goal_) {
      jump();
    } else if (!paused_ || steps_left_ != 0) {
      play_input(frame);
    }
  });
}

void Replayer::end_frame() {
  discard_live_actions();
  if (!std::exchange(is_in_recorded_frame_, false)) return;
  attempt([this] {
    for (const capture::Record* record = nullptr;
         (record = client_playback_.next()) != nullptr && !record->has_frame_end();) {
      record_player_.play(*record);
    }
    if (!record_player_.has_joined() && !paused_ && !pauses_at_end_ && !goal_ && client_playback_.at_end())
      outcome_.emplace();
  });
}

void Replayer::discard_live_actions() {
  attempt([this] { record_player_.discard_live_actions(); });
}

void Replayer::advance_time(Seconds elapsed) {
  frames_in_step_ = 0;
  if (paused_ || goal_) return;
  clock_ += elapsed * speed_;
  if (speed_ > 0 || clock_ >= time_before_) return;
  if (clock_ <= earliest_) paused_ = true;
  goal_ = Goal{Goal::Kind::Time, 0, clock_};
}

bool Replayer::is_frame_due() {
  if (frames_in_step_ >= max_frames_per_step) {
    clock_ = time();
    return false;
  }
  // A system that seeks in every frame must not keep the step from ending.
  if (goal_) return frames_in_step_ == 0;
  if (is_closing_ || outcome_) return true;
  const bool is_due = steps_left_ != 0 || (!paused_ && speed_ > 0 && clock_ > time());
  bool is_over = false;
  if (is_due && (pauses_at_end_ || paused_)) attempt([&] { is_over = client_playback_.at_end(); });
  if (is_over) {
    paused_ = true;
    steps_left_ = 0;
    clock_ = time();
  }
  return is_due && !is_over;
}

double Replayer::alpha() const {
  const Seconds length = time() - time_before_;
  return paused_ || speed_ < 0 || length <= Seconds::zero() ? 1
                                                            : std::clamp((clock_ - time_before_) / length, 0.0, 1.0);
}

void Replayer::step(std::int64_t frames) {
  paused_ = true;
  if (frames >= 0) {
    steps_left_ += static_cast<std::uint64_t>(frames);
    return;
  }
  const std::uint64_t back = 0 - static_cast<std::uint64_t>(frames);
  const std::uint64_t cancelled = std::min(back, steps_left_);
  steps_left_ -= cancelled;
  if (back == cancelled) return;
  if (!goal_) goal_ = Goal{Goal::Kind::Here};
  goal_->frames_back += std::min(back - cancelled, UINT64_MAX - goal_->frames_back);
}

void Replayer::set_speed(double speed) {
  if (!std::isfinite(speed) || speed == 0) misuse({"a replay's speed must be finite and not 0: pause() stops it"});
  speed_ = speed;
}

void Replayer::seek(std::uint64_t tick) {
  goal_ = Goal{Goal::Kind::Tick, tick};
  steps_left_ = 0;
}

void Replayer::seek(Seconds time) {
  if (std::isnan(time.count())) misuse({"a replay cannot seek to a time that is not a number"});
  goal_ = Goal{Goal::Kind::Time, 0, time};
  steps_left_ = 0;
}

std::vector<Mark> Replayer::marks() const {
  std::vector<Mark> marks;
  for (const capture::Mark& mark : playback_.index().marks()) {
    marks.push_back({mark.tick(), since_start(mark.time()), mark.text()});
  }
  return marks;
}

Seconds Replayer::since_start(std::int64_t time) const {
  return Seconds(std::chrono::nanoseconds(time)) - Seconds(std::chrono::nanoseconds(playback_.start().time()));
}

const capture::Index::Connection* Replayer::connection_with(std::uint64_t tick) const {
  const capture::Index::Connection* present = client_playback_.connection();
  const capture::Index::Connection* first_with = nullptr;
  for (const capture::Index::Connection& connection : playback_.index().connections()) {
    const bool has_tick = TickRange{connection.first_tick(), connection.last_tick()}.contains(tick);
    if (connection.number() == playback_.moment().connection()) {
      if (has_tick) return &connection;
      present = &connection;
    }
    if (has_tick && first_with == nullptr) first_with = &connection;
  }
  return first_with != nullptr ? first_with : present;
}

TickRange Replayer::ticks() const {
  if (!playback_.header().is_clients()) return client_playback_.ticks();
  const capture::Index::Connection* present = connection_with(0);
  return present != nullptr ? TickRange{present->first_tick(), present->last_tick()} : TickRange{};
}

void Replayer::go_to(Goal goal) {
  if (goal.kind == Goal::Kind::Tick && !playback_.header().is_clients()) {
    client_playback_.look_at_tick(std::max(goal.number, ticks().first));
  } else if (goal.kind == Goal::Kind::Tick) {
    if (const capture::Index::Connection* connection = connection_with(goal.number)) {
      playback_.seek_tick(std::min(std::max(goal.number, connection->first_tick()), connection->last_tick()),
                          connection->number());
    }

  } else if (goal.kind == Goal::Kind::Time) {
    const Seconds time = std::min(std::max(goal.time, Seconds::zero()), duration());
    playback_.seek_time(playback_.start().time() + std::chrono::round<std::chrono::nanoseconds>(time).count());
  }
  client_playback_.catch_up();
  if (goal.frames_back == 0) return;
  playback_.seek_frame(playback_.frames_begun() - std::min(playback_.frames_begun(), goal.frames_back));
  client_playback_.catch_up();
}

void Replayer::jump() {
  const bool is_rewinding = !paused_ && speed_ < 0 && goal_->kind == Goal::Kind::Time && goal_->time == clock_;
  go_to(*std::exchange(goal_, std::nullopt));
  const capture::Moment& moment = playback_.moment();
  const bool is_same_connection = std::exchange(connection_, moment.connection()) == moment.connection();
  if (!record_player_.jump(*client_playback_.state(), moment.tick(), is_same_connection))
    goal_ = Goal{Goal::Kind::Here};
  // Keep the clock while rewinding, so that steps shorter than a frame accumulate.
  if (!is_rewinding) clock_ = time();
  time_before_ = time();
}

void Replayer::play_input(Frame& frame) {
  if (client_playback_.at_end()) {
    steps_left_ = 0;
    paused_ = paused_ || pauses_at_end_;
    if (!paused_) outcome_.emplace();
    return;
  }
  time_before_ = time();
  while (const capture::Record* record = client_playback_.next()) {
    if (record->has_frame_start()) {
      frame.dt = Seconds(record->frame_start().dt_seconds());
      record_player_.play(*record);
      break;
    }
    record_player_.play(*record);
  }
  is_in_recorded_frame_ = true;
  connection_ = playback_.moment().connection();
  if (steps_left_ != 0) {
    --steps_left_;
    clock_ = time();
  }
}

}  // namespace mayfly::detail
