#pragma once

#include <cstddef>

namespace mayfly::detail {

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  // GCC would otherwise drop calls to a function that does nothing else.
  asm volatile("");
#endif
}

inline void prefetch(const void* address, std::size_t size) {
  for (std::size_t offset = 0; offset < size; offset += 64) prefetch(static_cast<const char*>(address) + offset);
}

}  // namespace mayfly::detail
