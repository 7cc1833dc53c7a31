#pragma once

#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace mayfly::detail {

/// A capture's chunks on their way from the scribe's thread to an inspector: the header, a keyframe, and all after it.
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

  /// Why no more will come; empty while it may. Only the game's thread uses it.
  std::string failure;

 private:
  std::mutex mutex_;
  std::vector<std::string> chunks_;
};

}  // namespace mayfly::detail
