#pragma once

#include <spdlog/fwd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "keyframe_schedule.h"
#include "mayfly/capture/capture.h"
#include "records.h"
#include "schema/model.h"

namespace mayfly::detail {

class CaptureFile;
class ChunkFeed;
class CaptureWriterThread;

/// The part of capturing that runs on the game's thread. ServerRecorder and ClientRecorder supply the records.
class Recorder : public Capture {
 public:
  Recorder(const CaptureOptions& options, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger);
  ~Recorder() override;

  Result<> start(const std::string& file) final;
  Result<> stop() final;
  [[nodiscard]] bool running() const final { return is_running_; }
  void mark(std::string_view text) final;
  Result<> save_recent(const std::string& file) final;
  Result<> flush() final;

  // For the metrics.
  [[nodiscard]] bool keeps_recent() const { return keeps_recent_; }
  [[nodiscard]] std::uint64_t failure_count() const { return failure_count_; }

  /// Starts the recording that the options ask for, unless it has already started.
  Result<> follow_options();
  /// Records for an inspector, for as long as the result is kept.
  std::shared_ptr<ChunkFeed> subscribe();
  /// Blocks until everything so far has reached the files and the feeds.
  void wait_for_writer();
  /// Thread-safe.
  void handle_save_signal() { is_save_wanted_ = true; }
  /// Acts on the signal and on failures. Call it in each step, between frames.
  void poll();

 protected:
  [[nodiscard]] const CaptureOptions& options() const { return options_; }
  /// Whether add() keeps records.
  [[nodiscard]] bool is_recording() const { return has_keyframe_; }
  [[nodiscard]] std::int64_t time_of(TimePoint time) const { return to_nanoseconds(time - origin_); }

  void add(const capture::Record& record);
  /// `body` is a message, or its bytes.
  template <class Body>
  void add(capture::Record::KindCase kind, const Body& body) {
    if (has_keyframe_) append_record(records_, kind, body);
  }
  /// Passes a frame's records to the writer thread, or starts a recording that was waiting for the frame to end.
  void end_frame();
  /// Call it between frames, with the time of the last frame.
  [[nodiscard]] bool is_keyframe_due(std::int64_t time) const { return has_keyframe_ && pace_.is_due(time); }
  /// Makes a keyframe on this thread, so that the writer thread need not apply the records since the last one.
  void supply_keyframe(std::int64_t time);
  /// Leaves the keyframe to the writer thread.
  void skip_keyframe(std::int64_t time) { pace_.defer(time); }

 private:
  /// Fills in what only this kind of peer knows.
  virtual void describe(capture::Header& header) const = 0;
  virtual void describe(capture::Keyframe& keyframe) = 0;
  [[nodiscard]] virtual Result<> check_start() const { return {}; }
  [[nodiscard]] virtual bool is_in_frame() const = 0;
  /// Whether a keyframe can be made now, between frames.
  [[nodiscard]] virtual bool is_settled() const { return true; }
  [[nodiscard]] virtual std::uint64_t tick() const = 0;
  [[nodiscard]] virtual TimePoint now() const = 0;

  Result<> close_file();
  void launch();
  void submit_records();
  void begin_if_possible();
  void begin();
  void collect_failures();
  void stop_thread_if_idle();

  CaptureOptions options_;
  std::shared_ptr<const SchemaModel> model_;
  spdlog::logger& logger_;

  std::unique_ptr<CaptureWriterThread> thread_;
  std::vector<std::unique_ptr<CaptureWriterThread>> abandoned_threads_;
  std::string file_name_;
  bool is_running_ = false;
  bool keeps_recent_ = false;
  /// stop() was called in this frame. A file started before the frame ends continues with no gap.
  bool is_stopped_in_frame_ = false;
  bool has_followed_options_ = false;
  bool has_keyframe_ = false;
  TimePoint origin_{};
  KeyframeSchedule pace_;
  std::string records_;
  std::vector<std::shared_ptr<CaptureFile>> waiting_saves_;
  std::vector<std::weak_ptr<ChunkFeed>> feeds_;
  std::atomic<bool> is_save_wanted_ = false;
  Result<> first_failure_;
  std::uint64_t failure_count_ = 0;
};

}  // namespace mayfly::detail
