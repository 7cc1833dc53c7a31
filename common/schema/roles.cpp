#include "roles.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "layout.h"
#include "options.h"
#include "schema_error.h"

namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FileDescriptor;
using google::protobuf::MethodDescriptor;

class RoleReader {
 public:
  explicit RoleReader(const MessageTypes& types) : types_(types) {}

  void read_component(const Descriptor& message) {
    const std::optional<Role> role = component_option(message);
    if (!role) return;
    if (event_option(message)) refuse(message, "cannot be both a component and an event");
    claim(message, "component", 0, role->id);
    if (role->id < first_game_component_id && message.file()->name() != standard_file) {
      refuse(message, "has component id " + std::to_string(role->id) + ", but ids below 1000 are reserved for Mayfly");
    }
    ComponentType& component = components_[&message];
    component.id = role->id;
    component.is_latest = role->is_latest;
    component.name = message.full_name();
    component.message = types_.find(component.name);
    layout_.flatten(message, component);
  }

  void read_event(const Descriptor& message) {
    const std::optional<Role> role = event_option(message);
    if (!role) return;
    if (role->of.empty()) refuse(message, "is an event, so it needs `of` to name its component");
    ComponentType& component = component_of(message, role->of);
    claim(message, "event", component.id, role->id);
    component.events.push_back({role->id, std::string(message.full_name()), types_.find(message.full_name())});
  }

  void read_command(const MethodDescriptor& method) {
    const std::optional<Role> role = command_option(method);
    if (!role) return;
    if (method.client_streaming() || method.server_streaming()) {
      refuse(method, "streams, but a command has one request and one response");
    }
    ComponentType* component = role->of.empty() ? nullptr : &component_of(method, role->of);
    claim(method, "command", component != nullptr ? component->id : 0, role->id);
    if (component == nullptr && role->id >= first_world_command_id && method.file()->name() != standard_file) {
      refuse(method, "has command id " + std::to_string(role->id) + ", but ids from 1000000 are reserved for Mayfly");
    }
    CommandType command{role->id, std::string(method.full_name()), types_.find(method.input_type()->full_name()),
                        types_.find(method.output_type()->full_name())};
    if (command.request == nullptr || command.response == nullptr) {
      refuse(method, "has a request or a response that is not a proto3 message");
    }
    (component != nullptr ? component->commands : roles_.server_commands).push_back(std::move(command));
  }

  Roles finish() && {
    for (auto& entry : components_) roles_.components.push_back(std::move(entry.second));
    std::ranges::sort(roles_.components, {}, &ComponentType::id);
    std::ranges::sort(roles_.server_commands, {}, &CommandType::id);
    std::uint32_t index = 0;
    for (ComponentType& component : roles_.components) {
      component.index = index++;
      std::ranges::sort(component.events, {}, &EventType::id);
      std::ranges::sort(component.commands, {}, &CommandType::id);
    }
    return std::move(roles_);
  }

 private:
  template <class Declaration>
  void claim(const Declaration& declaration, const std::string& kind, std::uint32_t component_id, std::uint32_t id) {
    if (id == 0) refuse(declaration, "needs a non-zero " + kind + " id");
    const auto [owner, is_new] = owners_.emplace(std::tuple(kind, component_id, id), declaration.full_name());
    if (!is_new) refuse(declaration, "has " + kind + " id " + std::to_string(id) + ", as does " + owner->second);
  }

  template <class Declaration>
  ComponentType& component_of(const Declaration& declaration, const std::string& of) {
    const Descriptor* message = resolve_message(*declaration.file(), std::string(declaration.full_name()), of);
    if (message == nullptr) refuse(declaration, "is of \"" + of + "\", but no message has that name");
    const auto found = components_.find(message);
    const std::string name(message->full_name());
    if (found == components_.end()) refuse(declaration, "is of " + name + ", which is not a component");
    if (!can_see(*declaration.file(), *message->file())) {
      refuse(declaration, "is of " + name + ", but does not import " + std::string(message->file()->name()));
    }
    return found->second;
  }

  bool can_see(const FileDescriptor& file, const FileDescriptor& other) {
    if (&file == &other || other.name() == standard_file) return true;
    std::vector<const FileDescriptor*>& imports = imports_[&file];
    if (imports.empty()) imports = with_imports({&file});
    return std::ranges::find(imports, &other) != imports.end();
  }

  const MessageTypes& types_;
  Layout layout_;
  Roles roles_;
  std::map<const Descriptor*, ComponentType> components_;
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::string> owners_;
  std::map<const FileDescriptor*, std::vector<const FileDescriptor*>> imports_;
};

}  // namespace

Roles read_roles(const DescriptorSet& set, const MessageTypes& types) {
  RoleReader reader(types);
  for (const FileDescriptor* file : set.files()) {
    for (const Descriptor* message : messages_of(*file)) reader.read_component(*message);
  }
  for (const FileDescriptor* file : set.files()) {
    for (const Descriptor* message : messages_of(*file)) reader.read_event(*message);
    for (const MethodDescriptor* method : methods_of(*file)) reader.read_command(*method);
  }
  Roles roles = std::move(reader).finish();
  const bool is_latest = std::ranges::any_of(set.files(), [](const auto* file) { return has_latest_positions(*file); });
  for (ComponentType& component : roles.components) {
    if (component.name == "mayfly.Position" || component.name == "mayfly.Rotation") component.is_latest = is_latest;
  }
  return roles;
}

const Descriptor* resolve_message(const FileDescriptor& file, std::string scope, const std::string& name) {
  if (name.starts_with('.')) return file.pool()->FindMessageTypeByName(name.substr(1));
  for (std::size_t dot = scope.rfind('.'); dot != std::string::npos; dot = scope.rfind('.')) {
    scope.resize(dot);
    std::string candidate = scope;
    candidate.append(".").append(name);
    if (const Descriptor* message = file.pool()->FindMessageTypeByName(candidate)) return message;
  }
  return file.pool()->FindMessageTypeByName(name);
}

}  // namespace mayfly::detail
