#include <windows.h>

#include <system_error>

#include "shared_library.h"

namespace mayfly::test {
namespace {

[[noreturn]] void throw_last_error() {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

}  // namespace

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : handle_(LoadLibraryW(std::filesystem::absolute(path).c_str())) {
  if (handle_ == nullptr) throw_last_error();
}

SharedLibrary::~SharedLibrary() { FreeLibrary(static_cast<HMODULE>(handle_)); }

bool SharedLibrary::is_loaded(const std::filesystem::path& path) {
  return GetModuleHandleW(path.filename().c_str()) != nullptr;
}

void* SharedLibrary::symbol(const char* name) const {
  const FARPROC found = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (found == nullptr) throw_last_error();
  return reinterpret_cast<void*>(found);
}

}  // namespace mayfly::test
