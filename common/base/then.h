#pragma once

namespace mayfly::detail {

/// Runs `work`, then `afterwards`, even if `work` throws. Unlike a destructor, `afterwards` may throw too.
template <class Work, class Afterwards>
void run_then(const Work& work, const Afterwards& afterwards) {
  try {
    work();
  } catch (...) {
    afterwards();
    throw;
  }
  afterwards();
}

}  // namespace mayfly::detail
