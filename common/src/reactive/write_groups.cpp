#include "reactive/write_groups.h"

#include <algorithm>
#include <memory>

namespace mayfly::detail {
namespace {

struct SavedValue {
  WriteLog::Entry write;
  std::shared_ptr<void> value;
};

template <class Field>
void truncate(Field* field, int size) {
  field->DeleteSubrange(size, field->size() - size);
}

}  // namespace

void WriteGroups::run(Outbox& outbox, const std::function<void()>& changes) {
  if (outbox.open_group != 0) {
    changes();
    return;
  }
  const auto group = static_cast<std::uint32_t>(parents_.size());
  parents_.push_back(group);
  const int emission_count = outbox.frame.emissions_size();
  const int answer_count = outbox.frame.answers_size();
  std::vector<SavedValue> saved;

  outbox.open_group = group;
  ++log_.stamp;
  log_.before_write = [&](WriteLog::Entry write) {
    const void* value = write.pool->address(write.pool->slot_of(write.entity));
    saved.push_back({write, channels_.component(write.pool->tag())->copy(value)});
  };
  const auto close = [&] {
    outbox.open_group = 0;
    log_.before_write = nullptr;
  };

  try {
    changes();
  } catch (...) {
    close();
    for (const auto& [write, value] : saved) {
      const std::uint32_t slot = write.pool->slot_of(write.entity);
      if (Pool::is_slot(slot)) channels_.component(write.pool->tag())->assign(write.pool->address(slot), value.get());
    }
    truncate(outbox.frame.mutable_emissions(), emission_count);
    truncate(outbox.frame.mutable_answers(), answer_count);
    throw;
  }
  close();
  for (const SavedValue& value : saved) join(value.write, group);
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
