#include "mayfly/ecs/type_info.h"

#include <algorithm>
#include <array>

namespace mayfly::detail {

bool TypeKey::is_local() const {
  // As GCC, Clang and MSVC write them.
  constexpr std::array marks{
      "{anonymous}", "<unnamed", "<lambda", ")::", " const::", "&::", "(anonymous ", "(unnamed ", "(lambda ", "`"};
  return std::ranges::any_of(marks, [this](const char* mark) { return name.find(mark) != std::string_view::npos; });
}

}  // namespace mayfly::detail
