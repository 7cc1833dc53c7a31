#pragma once

#include <sys/resource.h>

namespace mayfly::detail {

/// The usual limit is 1,024 sockets. This is for programs to call, since it would break a game that uses select().
inline void raise_descriptor_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace mayfly::detail
