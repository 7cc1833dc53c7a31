#include "write_groups.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "mayfly/schema/describe_map.h"

namespace mayfly::detail {
namespace {

template <class Field>
void truncate(Field* field, int size) {
  field->DeleteSubrange(size, field->size() - size);
}

/// False if the component has been removed.
bool is_there(WriteLog::Entry write) { return write.pool->contains(write.entity); }

/// The second test is for NaN, which never equals itself.
bool is_same(const ComponentChannel& channel, const void* left, const void* right) {
  return channel.equal(left, right) || same_encoding(channel.table(), left, right);
}

}  // namespace

void WriteGroups::begin(Outbox& outbox) {
  is_open() ? watched_.update(log_change_) : open(outbox);
  const wire::PeerFrame& frame = outbox.frame;
  savepoints_.push_back(
      {undo_log_.size(), commits_.size(), frame.emissions_size(), frame.requests_size(), frame.answers_size()});
}

void WriteGroups::end(Outbox& outbox, bool stands) {
  if (!stands) undo(outbox, savepoints_.back());
  savepoints_.pop_back();
  if (!is_open()) close(outbox);
}

std::vector<WriteLog::Entry> WriteGroups::writes() {
  watched_.update(log_change_);
  std::vector<WriteLog::Entry> writes;
  for (const UndoStep& step : undo_log_) {
    if (step.before) writes.push_back(step.value.write);
  }
  for (const auto& value : std::span(watched_.values()).subspan(earlier_count_)) writes.push_back(value.write);
  std::erase_if(writes, [](WriteLog::Entry write) { return !is_there(write); });
  const auto key = [](WriteLog::Entry write) { return std::pair(write.pool->tag(), write.entity); };
  std::ranges::sort(writes, {}, key);
  writes.erase(std::ranges::unique(writes, {}, key).begin(), writes.end());
  return writes;
}

void WriteGroups::open(Outbox& outbox) {
  outbox.open_group = static_cast<std::uint32_t>(parents_.size());
  parents_.push_back(outbox.open_group);
  watched_.update(nullptr);
  for (const WriteLog::Entry write : std::span(log_.entries).subspan(watched_entries_)) watch(write);
  earlier_count_ = watched_.values().size();
  log_.before_write = [this](WriteLog::Entry write) { watch(write); };
}

void WriteGroups::watch(WriteLog::Entry write) {
  if (!is_there(write)) return;
  watched_.add({write, channels_.component(write.pool->tag()), write.pool->value_of(write.entity)});
}

void WriteGroups::undo(Outbox& outbox, Savepoint start) {
  watched_.update(log_change_);
  for (; undo_log_.size() > start.undo_steps; undo_log_.pop_back()) {
    const auto& [value, before, action] = undo_log_.back();
    action ? action() : value.channel->assign(value.address, before.get());
  }
  watched_.update(nullptr);
  commits_.resize(start.commits);

  wire::PeerFrame& frame = outbox.frame;
  for (int index = start.requests; index < frame.requests_size(); ++index) {
    outgoing_requests_.cancel(RequestId{frame.requests(index).id()}, CommandStatus::PermissionDenied,
                              "the request was not sent, since its group was undone");
  }
  truncate(frame.mutable_emissions(), start.emissions);
  truncate(frame.mutable_requests(), start.requests);
  truncate(frame.mutable_answers(), start.answers);
}

void WriteGroups::close(Outbox& outbox) {
  for (const auto& [value, before, action] : undo_log_) {
    if (!before) continue;
    used_.push_back(value.write.entity);
    if (is_there(value.write) && !is_same(*value.channel, value.address, before.get()))
      join(value.write, outbox.open_group);
  }
  undo_log_.clear();
  outbox.open_group = 0;
  log_.before_write = nullptr;

  for (const auto& value : std::span(watched_.values()).subspan(earlier_count_)) used_.push_back(value.write.entity);
  stop_watching_old_entities();
  watched_entries_ = log_.entries.size();
  for (const Action& commit : std::exchange(commits_, {})) commit();
}

// Otherwise the time for a frame's groups would be quadratic in their number.
void WriteGroups::stop_watching_old_entities() {
  constexpr std::size_t recent_count = 128;
  if (used_.size() < 4 * recent_count) return;
  std::set<Entity> recent;
  std::set<Entity> old;
  std::vector<Entity> kept;
  for (const Entity entity : std::views::reverse(used_)) {
    if (recent.contains(entity)) continue;
    (recent.size() < recent_count ? recent : old).insert(entity);
    if (old.empty()) kept.push_back(entity);
  }
  used_.assign(kept.rbegin(), kept.rend());
  if (old.empty()) return;

  const std::vector<WatchedValues::Value> values = watched_.values();
  watched_.clear();
  for (const WatchedValues::Value& value : values) {
    if (!old.contains(value.write.entity)) {
      watched_.add(value);
    } else if (is_there(value.write)) {
      value.write.pool->state(value.write.entity).is_logged = false;
    }
  }
}

void WriteGroups::forget_references() {
  used_.clear();
  watched_.clear();
  watched_entries_ = 0;
}

std::uint32_t WriteGroups::group_of(WriteLog::Entry write) const {
  const auto found = groups_.find({write.pool, write.entity});
  return found == groups_.end() ? 0 : root_of(found->second);
}

void WriteGroups::finish(wire::PeerFrame& frame) {
  if (parents_.size() == 1) return;
  for (wire::Emission& emission : *frame.mutable_emissions()) emission.set_group(root_of(emission.group()));
  for (wire::Request& request : *frame.mutable_requests()) request.set_group(root_of(request.group()));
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
