#include <dlfcn.h>
#include <pthread.h>

#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "detached_thread.h"

namespace mayfly::detail {
namespace {

using LibraryReference = std::unique_ptr<void, int (*)(void*)>;

/// Null in a program, which cannot be unloaded.
LibraryReference reference_own_library() {
  static const char marker = 0;
  Dl_info library{};
  void* handle = dladdr(&marker, &library) != 0 ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return {handle, dlclose};
}

/// A library cannot drop the last reference to itself, since dlclose() would return into unmapped code. So dlclose() is
/// the destructor of a thread-specific value, which the C library calls when the thread has left this one.
class CloseAtThreadExit {
 public:
  CloseAtThreadExit() {
    const auto close = reinterpret_cast<void (*)(void*)>(reinterpret_cast<void (*)()>(&dlclose));
    if (const int error = pthread_key_create(&key_, close); error != 0)
      throw std::system_error(error, std::generic_category());
  }
  CloseAtThreadExit(const CloseAtThreadExit&) = delete;
  CloseAtThreadExit& operator=(const CloseAtThreadExit&) = delete;
  ~CloseAtThreadExit() { pthread_key_delete(key_); }

  [[nodiscard]] pthread_key_t key() const { return key_; }

 private:
  pthread_key_t key_{};
};

}  // namespace

void start_detached_thread(std::function<void()> work) {
  static const CloseAtThreadExit closer;
  std::thread([work = std::move(work), library = reference_own_library(), key = closer.key()]() mutable {
    pthread_setspecific(key, library.release());
    work();
  }).detach();
}

}  // namespace mayfly::detail
