#pragma once

#include "mayfly/wire.pb.h"
#include "schema/model.h"
#include "schema/rounded_floats.h"

// These do nothing to an event whose floats have no precision, or whose type the model lacks.
namespace mayfly::detail {

inline void round_payload(wire::Event& event, const SchemaModel& model) {
  const EventType* type = model.find_event(event.component(), event.event());
  if (type != nullptr && type->payload->is_rounded_event()) round_floats(scope_of(*type), *event.mutable_payload());
}

inline void compact_payload(wire::Event& event, const SchemaModel& model) {
  const EventType* type = model.find_event(event.component(), event.event());
  if (type == nullptr || !type->payload->is_rounded_event()) return;
  std::string buffer;
  event.set_payload(std::string(compact_floats(scope_of(*type), event.payload(), buffer)));
}

/// Returns false if the payload is malformed.
[[nodiscard]] inline bool expand_payload(wire::Event& event, const SchemaModel& model) {
  const EventType* type = is_compact(event.payload()) ? model.find_event(event.component(), event.event()) : nullptr;
  return type == nullptr || expand_floats(scope_of(*type), *event.mutable_payload());
}

}  // namespace mayfly::detail
