#include "progress_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/files.h"

namespace mayfly::tool {

using namespace std::chrono_literals;

ProgressBar::ProgressBar()
    : is_wanted_(detail::is_terminal(stderr)), next_showing_(std::chrono::steady_clock::now() + 500ms) {}

void ProgressBar::show(double fraction) {
  constexpr int width = 40;
  const auto now = std::chrono::steady_clock::now();
  if (!is_wanted_ || now < next_showing_) return;
  next_showing_ = now + 100ms;
  is_shown_ = true;
  const int percent = std::clamp(static_cast<int>(fraction * 100), 0, 100);
  std::cerr << fmt::format("\r[{:<{}}] {:3}%", std::string(percent * width / 100, '#'), width, percent);
}

void ProgressBar::erase() {
  if (std::exchange(is_shown_, false)) std::cerr << "\r\033[K";
}

}  // namespace mayfly::tool
