#include "client/client_access.h"
#include "client_table.h"
#include "options.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {
namespace {

template <class Work>
mayfly_status control_replay(mayfly_client client, Work work) {
  return act(client, [&](ApiClient& self) {
    if (self.client().replay() == nullptr) refuse(MAYFLY_ERROR_USAGE, "no capture is playing");
    work(*self.client().replay());
  });
}

}  // namespace

extern "C" {

mayfly_status mayfly_start_capture(mayfly_client client, const char* file) {
  return act(client,
             [&](ApiClient& self) { require_ok(self.client().capture().start(not_null(file, "the file's name"))); });
}

mayfly_status mayfly_stop_capture(mayfly_client client) {
  return act(client, [](ApiClient& self) { require_ok(self.client().capture().stop()); });
}

mayfly_status mayfly_mark_capture(mayfly_client client, const char* text) {
  return act(client, [&](ApiClient& self) { self.client().capture().mark(not_null(text, "the text")); });
}

mayfly_status mayfly_save_recent(mayfly_client client, const char* file) {
  return act(client, [&](ApiClient& self) {
    require_ok(self.client().capture().save_recent(not_null(file, "the file's name")));
  });
}

mayfly_status mayfly_flush_capture(mayfly_client client) {
  return act(client, [](ApiClient& self) { require_ok(self.client().capture().flush()); });
}

mayfly_status mayfly_get_replay(mayfly_client client, const mayfly_replay** replay) {
  return answer(client, replay, [](ApiClient& self) -> const mayfly_replay* {
    const Replay* own = self.client().replay();
    if (own == nullptr) return nullptr;
    const auto marks = self.memory().list<mayfly_marks>(own->marks(), [&self](const Mark& mark) {
      return mayfly_mark{mark.tick, mark.time.count(), self.memory().string(mark.text)};
    });
    return self.memory().copy(mayfly_replay{own->time().count(), own->duration().count(), own->speed(),
                                            own->first_tick(), own->last_tick(), own->paused(), marks});
  });
}

mayfly_status mayfly_replay_pause(mayfly_client client, bool is_paused) {
  return control_replay(client, [&](Replay& replay) { is_paused ? replay.pause() : replay.resume(); });
}

mayfly_status mayfly_replay_pause_at_end(mayfly_client client, bool pauses) {
  return control_replay(client, [&](Replay& replay) { replay.set_pause_at_end(pauses); });
}

mayfly_status mayfly_replay_step(mayfly_client client, std::int64_t frames) {
  return control_replay(client, [&](Replay& replay) { replay.step(frames); });
}

mayfly_status mayfly_replay_seek_tick(mayfly_client client, std::uint64_t tick) {
  return control_replay(client, [&](Replay& replay) { replay.seek(tick); });
}

mayfly_status mayfly_replay_seek_time(mayfly_client client, double time) {
  return control_replay(client, [&](Replay& replay) { replay.seek(Seconds(time)); });
}

mayfly_status mayfly_replay_set_speed(mayfly_client client, double speed) {
  return control_replay(client, [&](Replay& replay) { replay.set_speed(speed); });
}

mayfly_status mayfly_replay_advance(mayfly_client client, double seconds) {
  return act(client, [&](ApiClient& self) {
    self.require_between_frames("advance a replay");
    const Duration elapsed = duration_of(seconds, {}, "the time");
    if (FramePacer* pacer = ClientAccess::pacer(self.client())) pacer->advance_time(elapsed);
  });
}

mayfly_status mayfly_replay_is_frame_due(mayfly_client client, bool* is_due) {
  return answer(client, is_due, [](ApiClient& self) {
    self.require_between_frames("ask whether a frame is due");
    FramePacer* pacer = ClientAccess::pacer(self.client());
    return pacer != nullptr && pacer->is_frame_due();
  });
}
}

}  // namespace mayfly::detail
