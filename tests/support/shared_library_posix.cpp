#include <dlfcn.h>
#include <link.h>

#include <stdexcept>

#include "shared_library.h"

namespace mayfly::test {

SharedLibrary::SharedLibrary(const std::filesystem::path& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

SharedLibrary::~SharedLibrary() { dlclose(handle_); }

bool SharedLibrary::is_loaded(const std::filesystem::path& path) {
  bool is_found = false;
  // Unlike dlopen(), this takes no reference, whose release could be what unloads the library.
  auto visit = [&](const char* name) { is_found = is_found || path == name; };
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* visitor) {
        (*static_cast<decltype(visit)*>(visitor))(library->dlpi_name);
        return 0;
      },
      &visit);
  return is_found;
}

void* SharedLibrary::symbol(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw std::runtime_error(dlerror());
  return found;
}

}  // namespace mayfly::test
