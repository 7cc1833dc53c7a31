#include "capture_writer_thread.h"

#include <chrono>
#include <utility>

#include "base/printable.h"
#include "capture_error.h"

namespace mayfly::detail {
namespace {

constexpr std::chrono::milliseconds flush_period{500};
/// Used while an inspector is connected.
constexpr std::chrono::milliseconds inspector_flush_period{40};
constexpr std::size_t urgent_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_waiting_bytes = std::size_t{256} << 20U;

}  // namespace

CaptureWriterThread::CaptureWriterThread(capture::Header header, std::shared_ptr<const SchemaModel> model,
                                         Duration keyframe_period, Duration keep_last)
    : writer_(std::move(header), std::move(model),
              {keyframe_period, keep_last, [this](Failure failure) { fail(std::move(failure)); }}),
      thread_([this] { work(); }) {}

CaptureWriterThread::~CaptureWriterThread() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = is_urgent_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

void CaptureWriterThread::write(std::string_view records) {
  std::unique_lock lock(mutex_);
  if (is_overrun_) return;
  if (waiting_bytes_ > max_waiting_bytes) {
    is_overrun_ = true;
    lock.unlock();
    fail({CaptureWriter::Loss::Everything,
          {ErrorCode::LimitExceeded, "the disk is not keeping up: over 256 MiB are waiting for it"}});
    return;
  }
  if (jobs_.empty() || jobs_.back().then) jobs_.push_back({std::exchange(spare_, {}), nullptr});
  jobs_.back().records.append(records);
  waiting_bytes_ += records.size();
  if (waiting_bytes_ >= urgent_bytes && !std::exchange(is_urgent_, true)) has_work_.notify_one();
}

void CaptureWriterThread::post(Task task) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back({{}, std::move(task)});
  is_urgent_ = true;
  has_work_.notify_one();
}

void CaptureWriterThread::wait() {
  std::unique_lock lock(mutex_);
  is_urgent_ = true;
  has_work_.notify_one();
  is_idle_.wait(lock, [this] { return jobs_.empty() && !is_busy_; });
}

std::vector<CaptureWriterThread::Failure> CaptureWriterThread::take_failures() {
  if (!has_failures_.exchange(false)) return {};
  const std::lock_guard lock(mutex_);
  return std::exchange(failures_, {});
}

void CaptureWriterThread::work() {
  std::unique_lock lock(mutex_);
  while (!is_ending_ || !jobs_.empty()) {
    has_work_.wait_for(lock, writer_.has_feeds() ? inspector_flush_period : flush_period,
                       [this] { return is_urgent_ || is_ending_; });
    std::vector<Job> jobs = std::exchange(jobs_, {});
    waiting_bytes_ = 0;
    is_urgent_ = false;
    is_busy_ = true;
    lock.unlock();
    run(jobs);
    std::string used = jobs.empty() ? std::string() : std::move(jobs.front().records);
    jobs.clear();
    used.clear();
    lock.lock();
    if (used.capacity() > spare_.capacity() && used.capacity() <= 4 * urgent_bytes) spare_.swap(used);
    is_busy_ = false;
    is_idle_.notify_all();
  }
}

void CaptureWriterThread::run(const std::vector<Job>& jobs) {
  if (is_broken_) return;
  try {
    for (const Job& job : jobs) {
      writer_.write(job.records);
      if (job.then) job.then(writer_);
    }
    writer_.flush();
  } catch (const CaptureError& failure) {
    is_broken_ = true;
    fail({CaptureWriter::Loss::Everything, failure.error()});
  } catch (...) {
    is_broken_ = true;
    fail({CaptureWriter::Loss::Everything, {ErrorCode::FileFailed, describe_exception()}});
  }
}

void CaptureWriterThread::fail(Failure failure) {
  const std::lock_guard lock(mutex_);
  failures_.push_back(std::move(failure));
  has_failures_ = true;
}

}  // namespace mayfly::detail
