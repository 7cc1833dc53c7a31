#include "type_names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/letter_case.h"
#include "base/printable.h"

namespace mayfly::detail {
namespace {

std::string word_for(TypeKind kind) {
  return std::array{"component", "event", "command"}.at(static_cast<std::size_t>(kind));
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string without_service(std::string_view name) {
  const std::string_view service = name.substr(0, name.rfind('.'));
  return std::string(service.substr(0, service.rfind('.') + 1)).append(last_part(name));
}

bool are_similar(std::string_view left, std::string_view right) {
  return lower_case(last_part(left)) == lower_case(last_part(right));
}

}  // namespace

TypeNames::TypeNames(const SchemaModel& model) {
  const auto add_commands = [this](std::uint32_t component_id, std::span<const CommandType> commands) {
    for (const CommandType& command : commands) {
      const NamedType type{TypeKind::Command, command.name, component_id, command.id};
      types_[command.name] = type;
      // If two services have a command with the same name, neither gets the short name.
      if (const auto [entry, is_new] = short_commands_.emplace(without_service(command.name), type); !is_new) {
        entry->second = {};
      }
    }
  };
  add_commands(0, model.server_commands());
  for (const ComponentType& component : model.components()) {
    types_[component.name] = {TypeKind::Component, component.name, component.id};
    for (const EventType& event : component.events) {
      types_[event.name] = {TypeKind::Event, event.name, component.id, event.id};
    }
    add_commands(component.id, component.commands);
  }
}

Result<NamedType> TypeNames::find(std::string_view name, std::optional<TypeKind> kind) const {
  const auto fits = [kind](const NamedType& type) { return !type.name.empty() && (!kind || type.kind == *kind); };
  for (const Index* index : {&types_, &short_commands_}) {
    if (const auto found = index->find(name); found != index->end() && fits(found->second)) return found->second;
  }
  std::string cause =
      "the schema has no " + (kind ? word_for(*kind) : "component, event or command") + " '" + printable(name) + "'";
  const auto alike = std::ranges::find_if(
      types_, [&](const auto& entry) { return fits(entry.second) && are_similar(entry.first, name); });
  if (const auto other = types_.find(name); other != types_.end()) {
    cause += ", only the " + word_for(other->second.kind);
  } else if (alike != types_.end()) {
    cause += "; did you mean " + alike->first + "?";
  }
  return Error{ErrorCode::InvalidArgument, cause};
}

}  // namespace mayfly::detail
