#pragma once

#include <chrono>

namespace mayfly::tool {

/// On standard error, if that is a terminal and the work is slow enough to need one.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// From 0 to 1.
  void show(double fraction);
  /// Call it before anything else is printed.
  void erase();

 private:
  bool is_wanted_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_showing_;
};

}  // namespace mayfly::tool
