#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "capture_writer.h"

namespace mayfly::detail {

/// Runs a CaptureWriter on a background thread, and flushes it at least twice a second.
class CaptureWriterThread {
 public:
  using Failure = CaptureWriter::Failure;
  using Task = std::function<void(CaptureWriter&)>;

  CaptureWriterThread(capture::Header header, std::shared_ptr<const SchemaModel> model, Duration keyframe_period,
                      Duration keep_last);
  CaptureWriterThread(const CaptureWriterThread&) = delete;
  CaptureWriterThread& operator=(const CaptureWriterThread&) = delete;
  /// Finishes the queued work first.
  ~CaptureWriterThread();

  /// Never blocks. If too much is already queued for the disk, the capture fails.
  void write(std::string_view records);
  /// `task` runs after the records queued so far.
  void post(Task task);
  /// Blocks until everything queued so far has been written.
  void wait();

  std::vector<Failure> take_failures();

 private:
  struct Job {
    std::string records;
    Task then;
  };

  void work();
  void run(const std::vector<Job>& jobs);
  void fail(Failure failure);

  CaptureWriter writer_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_idle_;
  std::vector<Job> jobs_;
  /// A finished job's buffer, reused to avoid page faults.
  std::string spare_;
  std::size_t waiting_bytes_ = 0;
  bool is_urgent_ = false;
  bool is_busy_ = false;
  bool is_ending_ = false;
  bool is_overrun_ = false;
  std::vector<Failure> failures_;
  std::atomic<bool> has_failures_ = false;
  /// Used only by the writer thread.
  bool is_broken_ = false;
  /// Declared last, so that the other members exist when the thread starts.
  std::thread thread_;
};

}  // namespace mayfly::detail
