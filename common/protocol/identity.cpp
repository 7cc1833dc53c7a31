#include "identity.h"

#include <algorithm>

namespace mayfly {

void detail::to_wire(const Identity& identity, wire::Identity& message) {
  message.set_name(identity.name);
  message.mutable_attributes()->Assign(identity.attributes.begin(), identity.attributes.end());
}

Identity detail::from_wire(const wire::Identity& message) {
  return {message.name(), {message.attributes().begin(), message.attributes().end()}};
}

}  // namespace mayfly
