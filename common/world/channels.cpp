#include "channels.h"

#include "mayfly/core/usage_error.h"

namespace mayfly::detail {

void Channels::open(const Schema& schema, ReactiveQueues& queues, WriteLog& log) {
  std::vector<TypeGlue> all_glue = standard_glue();
  all_glue.insert(all_glue.end(), SchemaAccess::glue(schema).begin(), SchemaAccess::glue(schema).end());
  for (const TypeGlue& glue : all_glue) add(glue.kind, glue.component_id, glue.id, glue.open(queues), log);
}

void Channels::add(TypeKind kind, std::uint32_t component_id, std::uint32_t id, std::unique_ptr<Channel> channel,
                   WriteLog& log) {
  Entry& entry = by_id_[{kind, component_id, id}];
  if (entry.channel) by_type_.erase(&entry.channel->key());
  entry = {component_id, id, std::move(channel)};
  by_type_[&entry.channel->key()] = &entry;
  if (kind == TypeKind::Component) component(component_id)->pool().track(log, component_id);
}

ComponentChannel* Channels::component(std::uint32_t id) const {
  return static_cast<ComponentChannel*>(find(TypeKind::Component, id, 0));
}

EventChannel* Channels::event(std::uint32_t component_id, std::uint32_t id) const {
  return static_cast<EventChannel*>(find(TypeKind::Event, component_id, id));
}

CommandChannel* Channels::command(std::uint32_t component_id, std::uint32_t id) const {
  return static_cast<CommandChannel*>(find(TypeKind::Command, component_id, id));
}

const Channels::Entry& Channels::of(const TypeKey& type) const {
  if (const auto found = by_type_.find(&type); found != by_type_.end()) return *found->second;
  // The key may be another shared library's.
  for (const auto& [key, entry] : by_type_) {
    if (*key == type) return *entry;
  }
  refuse_foreign_type(type);
}

Channel* Channels::find(TypeKind kind, std::uint32_t component_id, std::uint32_t id) const {
  const auto found = by_id_.find({kind, component_id, id});
  return found == by_id_.end() ? nullptr : found->second.channel.get();
}

void refuse_foreign_type(const TypeKey& type) {
  misuse({type.name, " is not in this world's schema: give the Client or Server a schema that includes its file"});
}

}  // namespace mayfly::detail
