#include "mayfly/core/connection.h"

#include <algorithm>

namespace mayfly {

bool Identity::has(std::string_view attribute) const {
  return std::ranges::find(attributes, attribute) != attributes.end();
}

}  // namespace mayfly
