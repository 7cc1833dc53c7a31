#include "reactive/write_groups.h"

#include <algorithm>

#include "core/then.h"

namespace mayfly::detail {
namespace {

template <class Field>
void truncate(Field* field, int size) {
  field->DeleteSubrange(size, field->size() - size);
}

/// Null if the component has been removed since.
void* value_of(WriteLog::Entry write) {
  const std::uint32_t slot = write.pool->slot_of(write.entity);
  return Pool::is_slot(slot) ? write.pool->address(slot) : nullptr;
}

}  // namespace

void WriteGroups::run(Outbox& outbox, const std::function<bool()>& changes) {
  const bool is_outermost = outbox.open_group == 0;
  const Savepoint start{saved_.size(), outbox.frame.emissions_size(), outbox.frame.answers_size()};
  if (is_outermost) {
    outbox.open_group = static_cast<std::uint32_t>(parents_.size());
    parents_.push_back(outbox.open_group);
    log_.before_write = [this](WriteLog::Entry write) {
      saved_.push_back({write, channel_of(write).copy(value_of(write))});
    };
  }
  ++log_.stamp;

  bool stands = false;
  run_then([&] { stands = changes(); },
           [&] {
             if (!stands) undo(outbox, start);
             if (is_outermost) close(outbox);
           });
}

void WriteGroups::undo(Outbox& outbox, Savepoint start) {
  for (; saved_.size() > start.saved; saved_.pop_back()) {
    const auto& [write, before] = saved_.back();
    if (void* value = value_of(write)) channel_of(write).assign(value, before.get());
  }
  truncate(outbox.frame.mutable_emissions(), start.emissions);
  truncate(outbox.frame.mutable_answers(), start.answers);
  // An enclosing group must save these values again if it writes them.
  ++log_.stamp;
}

void WriteGroups::close(Outbox& outbox) {
  for (const auto& [write, before] : saved_) {
    const void* value = value_of(write);
    if (value != nullptr && !channel_of(write).equal(value, before.get())) join(write, outbox.open_group);
  }
  saved_.clear();
  outbox.open_group = 0;
  log_.before_write = nullptr;
}

std::uint32_t WriteGroups::group_of(WriteLog::Entry write) const {
  const auto found = groups_.find({write.pool, write.entity});
  return found == groups_.end() ? 0 : root_of(found->second);
}

void WriteGroups::finish(wire::PeerFrame& frame) {
  if (parents_.size() == 1) return;
  for (wire::Emission& emission : *frame.mutable_emissions()) emission.set_group(root_of(emission.group()));
  for (wire::Response& answer : *frame.mutable_answers()) answer.set_group(root_of(answer.group()));
  parents_.resize(1);
  groups_.clear();
}

void WriteGroups::join(WriteLog::Entry write, std::uint32_t group) {
  const std::uint32_t other = root_of(groups_.try_emplace({write.pool, write.entity}, group).first->second);
  const std::uint32_t own = root_of(group);
  parents_[std::max(own, other)] = std::min(own, other);
}

std::uint32_t WriteGroups::root_of(std::uint32_t group) const {
  while (parents_[group] != group) group = parents_[group] = parents_[parents_[group]];
  return group;
}

}  // namespace mayfly::detail
