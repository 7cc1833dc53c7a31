#pragma once

#include <chrono>

namespace mayfly::tool {

/// Draws on standard error, but only if that is a terminal and the work is slow.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// From 0 to 1.
  void show(double fraction);
  /// Call before printing anything else.
  void erase();

 private:
  bool is_wanted_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_showing_;
};

}  // namespace mayfly::tool
