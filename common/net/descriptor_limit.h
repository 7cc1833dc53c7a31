#pragma once

#include <sys/resource.h>

namespace mayfly::detail {

/// Raises the soft limit, usually 1,024, to the hard limit. Only programs call this, never the library, since it would
/// break a game that uses select().
inline void raise_descriptor_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace mayfly::detail
