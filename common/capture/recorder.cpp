#include "recorder.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

#include "base/paths.h"
#include "base/printable.h"
#include "base/random_id.h"
#include "base/time_stamp.h"
#include "capture_error.h"
#include "capture_writer_thread.h"
#include "mayfly/core/usage_error.h"

namespace mayfly::detail {
namespace {

Result<std::shared_ptr<CaptureFile>> create_capture(const std::string& path, spdlog::logger& logger) {
  try {
    auto file = std::make_shared<CaptureFile>(path);
    if (!file->earlier().empty()) logger.info("the earlier {} is now {}", printable(path), file->earlier());
    return file;
  } catch (const CaptureError& failure) {
    return failure.error();
  }
}

Duration keyframe_period_of(const CaptureOptions& options) {
  const Duration keep = options.keep_last;
  return keep > Duration::zero() ? std::min(options.keyframe_period, keep / 2) : options.keyframe_period;
}

std::int64_t unix_milliseconds() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Recorder::Recorder(const CaptureOptions& options, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger)
    : options_(options), model_(std::move(model)), logger_(logger), pace_(keyframe_period_of(options)) {
  if (options.keyframe_period <= Duration::zero()) misuse({"a capture's keyframe_period must be positive"});
  if (options.keep_last < Duration::zero()) misuse({"a capture's keep_last cannot be negative"});
  if (options.save_signal != 0 && options.keep_last == Duration::zero()) {
    misuse({"a capture's save_signal needs the flight recorder: set keep_last"});
  }
}

Recorder::~Recorder() {
  // A failure has already been logged.
  [[maybe_unused]] const Result<> closed = close_file();
}

Result<> Recorder::start(const std::string& file) {
  if (Result<> allowed = check_start(); !allowed) return allowed;
  collect_failures();
  if (running()) return Error{ErrorCode::InvalidArgument, "already capturing to " + printable(file_name_)};
  const Result<std::shared_ptr<CaptureFile>> created = create_capture(file, logger_);
  if (!created) return created.error();

  launch();
  submit_records();
  file_name_ = file;
  is_running_ = true;
  thread_->post([opened = *created](CaptureWriter& writer) { writer.open(opened); });
  logger_.info("capturing to {}", printable(file));
  begin_if_possible();
  return {};
}

Result<> Recorder::stop() {
  is_stopped_in_frame_ = is_in_frame();
  return close_file();
}

Result<> Recorder::close_file() {
  const bool is_blank = is_running_ && !has_keyframe_;
  if (thread_) {
    submit_records();
    thread_->post([](CaptureWriter& writer) { writer.close(); });
  }
  Result<> written = flush();
  is_running_ = false;
  stop_thread_if_idle();
  if (!written || !is_blank) return written;
  return Error{ErrorCode::InvalidArgument,
               printable(file_name_) + " holds nothing: the capture was stopped before a frame had ended"};
}

void Recorder::mark(std::string_view text) {
  constexpr std::size_t max_length = 1024;
  const bool is_awaited = !has_followed_options_ && (!options_.file.empty() || options_.keep_last > Duration::zero());
  if (!thread_ && !is_awaited) return;
  capture::Mark mark;
  mark.set_tick(tick());
  mark.set_time(has_keyframe_ ? time_of(now()) : 0);
  mark.set_text(std::string(text.substr(0, max_length)));
  append_record(records_, capture::Record::kMark, mark);
  if (!is_in_frame()) submit_records();
}

Result<> Recorder::save_recent(const std::string& file) {
  if (options_.keep_last == Duration::zero())
    misuse({"save_recent() needs the flight recorder: set capture.keep_last"});
  if (!keeps_recent_) return Error{ErrorCode::InvalidArgument, "the flight recorder is not running"};
  std::error_code unknown;
  if (running() && std::filesystem::equivalent(to_path(file), to_path(file_name_), unknown)) {
    return Error{ErrorCode::InvalidArgument, "already capturing to " + printable(file_name_)};
  }
  const Result<std::shared_ptr<CaptureFile>> created = create_capture(file, logger_);
  if (!created) return created.error();
  logger_.info("saving the recent past to {}", printable(file));
  waiting_saves_.push_back(*created);
  if (!is_in_frame()) submit_records();
  return {};
}

Result<> Recorder::flush() {
  wait_for_writer();
  return std::exchange(first_failure_, {});
}

std::shared_ptr<ChunkFeed> Recorder::subscribe() {
  auto feed = std::make_shared<ChunkFeed>();
  collect_failures();
  launch();
  submit_records();
  thread_->post([weak = feeds_.emplace_back(feed)](CaptureWriter& writer) { writer.subscribe(weak); });
  begin_if_possible();
  return feed;
}

void Recorder::wait_for_writer() {
  if (!thread_) return;
  submit_records();
  thread_->wait();
  collect_failures();
}

Result<> Recorder::follow_options() {
  if (has_followed_options_) return {};
  if (!options_.file.empty() && !running()) {
    if (Result<> started = start(options_.file); !started) return started;
  }
  has_followed_options_ = true;
  keeps_recent_ = options_.keep_last > Duration::zero();
  if (keeps_recent_) {
    launch();
    begin_if_possible();
  }
  return {};
}

void Recorder::poll() {
  collect_failures();
  if (!is_save_wanted_ || !is_save_wanted_.exchange(false)) return;
  // Add a random suffix, since many processes may share the folder.
  const std::string name = "flight-" + time_stamp() + "-" + random_id().substr(0, 6) + ".mayfly";
  const Result<> saved = save_recent(to_utf8(to_path(options_.save_folder) / name));
  if (saved) return;
  logger_.error("{}", saved.error().message);
  ++failure_count_;
}

void Recorder::add(const capture::Record& record) {
  if (has_keyframe_) append_record(records_, record);
}

void Recorder::end_frame() {
  if (std::exchange(is_stopped_in_frame_, false)) stop_thread_if_idle();
  if (!thread_) return;
  if (!has_keyframe_) begin();
  submit_records();
}

void Recorder::launch() {
  if (thread_) return;
  capture::Header header;

  header.set_descriptors(model_->descriptors());
  header.set_build_id(options_.build_id);
  header.set_started_unix_ms(unix_milliseconds());
  for (const auto& [key, value] : options_.settings) {
    capture::Header::Setting& setting = *header.add_settings();
    setting.set_key(key);
    setting.set_value(value);
  }
  describe(header);
  thread_ = std::make_unique<CaptureWriterThread>(std::move(header), model_, keyframe_period_of(options_),
                                                  options_.keep_last);
}

void Recorder::submit_records() {
  if (!has_keyframe_) return;
  thread_->write(records_);
  pace_.note_records(records_.size());
  records_.clear();
  for (const std::shared_ptr<CaptureFile>& file : std::exchange(waiting_saves_, {})) {
    thread_->post([file](CaptureWriter& writer) { writer.save_recent(*file); });
  }
}

void Recorder::begin_if_possible() {
  if (has_keyframe_ || is_in_frame() || !is_settled()) return;
  begin();
  submit_records();
}

void Recorder::begin() {
  origin_ = now();
  supply_keyframe(0);
  has_keyframe_ = true;
}

void Recorder::supply_keyframe(std::int64_t time) {
  capture::Keyframe keyframe;
  keyframe.mutable_moment()->set_tick(tick());
  describe(keyframe);
  std::string record;
  append_record(record, capture::Record::kKeyframe, keyframe);
  thread_->write(record);
  pace_.note_keyframe(time, record.size());
}

void Recorder::collect_failures() {
  if (!thread_) return;
  bool is_all_lost = false;
  for (const auto& [loss, error] : thread_->take_failures()) {
    const bool is_save = loss == CaptureWriter::Loss::Save;
    logger_.error("{}: {}", is_save ? "the recent past was not saved" : "the capture has stopped", error.message);
    ++failure_count_;
    if (first_failure_) first_failure_ = error;
    if (!is_save) is_running_ = false;
    if (loss != CaptureWriter::Loss::Everything) continue;
    is_all_lost = true;
    for (const std::weak_ptr<ChunkFeed>& feed : std::exchange(feeds_, {})) {
      if (const std::shared_ptr<ChunkFeed> taker = feed.lock()) taker->failure = error.message;
    }
  }
  if (is_all_lost) {
    // Do not join the thread: it may be blocked on a stalled disk, and the game must not block.
    abandoned_threads_.push_back(std::move(thread_));
    keeps_recent_ = false;
  }
  stop_thread_if_idle();
}

void Recorder::stop_thread_if_idle() {
  std::erase_if(feeds_, [](const std::weak_ptr<ChunkFeed>& feed) { return feed.expired(); });
  if (is_running_ || keeps_recent_ || !feeds_.empty() || (is_stopped_in_frame_ && thread_)) return;
  has_keyframe_ = false;
  records_.clear();
  waiting_saves_.clear();
  thread_.reset();
}

}  // namespace mayfly::detail
