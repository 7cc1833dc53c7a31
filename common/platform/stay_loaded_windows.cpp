// A DLL that has this file is never unloaded, as with ELF's nodelete.

#include <windows.h>

namespace mayfly::detail {
namespace {

bool pin_own_library() {
  static const wchar_t marker = 0;
  HMODULE library = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &marker,
                            &library) != 0;
}

[[maybe_unused]] const bool is_pinned = pin_own_library();

}  // namespace
}  // namespace mayfly::detail
