#include "protoc_classes.h"

#include <twice.pb.h>

namespace mayfly::test {

std::string refit_with_protoc_classes(const std::string& ship) {
  twice::Ship refitted;
  if (!refitted.ParseFromString(ship)) return "";
  refitted.mutable_name()->append(" II");
  refitted.mutable_velocity()->set_x(2 * refitted.velocity().x());
  refitted.mutable_launched()->set_seconds(refitted.launched().seconds() + 1);
  return refitted.SerializeAsString();
}

unsigned ship_id_from_protoc_classes() { return twice::Ship::descriptor()->options().GetExtension(component).id(); }

}  // namespace mayfly::test
