#pragma once

#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace mayfly::detail {

/// A queue of capture chunks from the writer thread to an inspector: the header, a keyframe, and everything after it.
class ChunkFeed {
 public:
  void push(const std::string& chunk) {
    const std::scoped_lock lock(mutex_);
    chunks_.push_back(chunk);
  }

  std::vector<std::string> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(chunks_, {});
  }

  /// Why the feed has ended, or empty. Used only by the game's thread.
  std::string failure;

 private:
  std::mutex mutex_;
  std::vector<std::string> chunks_;
};

}  // namespace mayfly::detail
