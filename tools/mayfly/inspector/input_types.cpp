#include "input_types.h"

#include <algorithm>
#include <string>

#include "mayfly/reactive/standard.h"
#include "mayfly/schema/codec.h"
#include "schema/rounded_floats.h"
#include "schema/wire.h"

namespace mayfly::tool {

InputTypes::InputTypes(const detail::SchemaModel& model) {
  const detail::MessageType* stamp = model.find_message("mayfly.InputStamp");
  for (const detail::ComponentType& component : model.components()) {
    for (const detail::EventType& event : component.events) {
      const auto field = std::ranges::find(event.payload->fields, "stamp", &detail::FieldType::name);
      if (field == event.payload->fields.end() || !field->flattens() || field->message != stamp) continue;
      inputs_[{component.id, event.id}] = {&event, field->number};
      counts_corrections_ = std::ranges::count(stamp->fields, "corrections", &detail::FieldType::name) != 0;
    }
  }
}

std::uint32_t InputTypes::corrections_in(const wire::Event& event) const {
  const auto found = inputs_.find({event.component(), event.event()});
  if (found == inputs_.end()) return 0;
  const Input input = found->second;
  std::string payload = event.payload();
  if (!detail::expand_floats(detail::scope_of(*input.type), payload)) return 0;
  std::uint32_t corrections = 0;
  detail::each_field(payload, [&](const detail::WireField& field) {
    if (field.holds(input.stamp_number, detail::ValueType::Message))
      corrections = decode<InputStamp>(field.payload).value_or(InputStamp{}).corrections;
    return true;
  });
  return corrections;
}

}  // namespace mayfly::tool
