#include "model.h"

#include <algorithm>

#include "descriptor_set.h"
#include "mayfly/core/usage_error.h"
#include "message_types.h"
#include "quantiser.h"
#include "roles.h"
#include "schema_error.h"

namespace mayfly::detail {
namespace {

template <class T>
const T* find_by_id(const std::vector<T>& sorted, std::uint32_t id) {
  const auto found = std::ranges::lower_bound(sorted, id, {}, &T::id);
  return found != sorted.end() && found->id == id ? &*found : nullptr;
}

}  // namespace

Result<std::shared_ptr<const SchemaModel>> SchemaModel::parse(std::string_view descriptors) {
  try {
    return std::make_shared<const SchemaModel>(descriptors);
  } catch (const SchemaError& error) {
    return Error{ErrorCode::InvalidSchema, error.file().empty() ? error.what() : error.file() + ": " + error.what()};
  }
}

SchemaModel::SchemaModel(std::string_view descriptors) {
  const DescriptorSet set(descriptors);
  descriptors_ = descriptors;
  messages_ = std::make_shared<const MessageTypes>(set);
  Roles roles = read_roles(set, *messages_);
  components_ = std::move(roles.components);
  server_commands_ = std::move(roles.server_commands);
}

std::shared_ptr<const SchemaModel> SchemaModel::with_position_precision(double precision) const {
  if (precision != 0 && !is_valid_precision(precision)) {
    misuse({"the precision of mayfly.Position must be 0, for exact, or above 0 and at most 1e9"});
  }
  auto model = std::make_shared<SchemaModel>(*this);
  for (ComponentType& component : model->components_) {
    if (component.name != "mayfly.Position") continue;
    for (Column& column : component.columns) {
      if (is_floating(column.type)) column.precision = precision;
    }
  }
  return model;
}

const std::string& SchemaModel::descriptors() const { return descriptors_; }

std::span<const ComponentType> SchemaModel::components() const { return components_; }

std::span<const CommandType> SchemaModel::server_commands() const { return server_commands_; }

const ComponentType* SchemaModel::find_component(std::uint32_t id) const { return find_by_id(components_, id); }

const EventType* SchemaModel::find_event(std::uint32_t component_id, std::uint32_t id) const {
  const ComponentType* component = find_component(component_id);
  return component != nullptr ? find_by_id(component->events, id) : nullptr;
}

const CommandType* SchemaModel::find_command(std::uint32_t component_id, std::uint32_t id) const {
  if (component_id == 0) return find_by_id(server_commands_, id);
  const ComponentType* component = find_component(component_id);
  return component != nullptr ? find_by_id(component->commands, id) : nullptr;
}

const MessageType* SchemaModel::find_message(std::string_view name) const { return messages_->find(name); }

}  // namespace mayfly::detail
