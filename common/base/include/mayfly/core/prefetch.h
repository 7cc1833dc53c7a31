#pragma once

namespace mayfly::detail {

/// Says that the memory at an address is about to be used.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace mayfly::detail
