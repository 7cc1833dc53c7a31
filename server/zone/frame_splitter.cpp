#include "frame_splitter.h"

#include <utility>

#include "host/world_commands.h"

namespace mayfly::detail {
namespace {

/// Union-find.
class EntitySets {
 public:
  std::uint64_t root_of(std::uint64_t entity) {
    std::uint64_t root = entity;
    while (parents_.contains(root)) root = parents_.at(root);
    while (entity != root) entity = std::exchange(parents_.at(entity), root);
    return root;
  }
  void join(std::uint64_t one, std::uint64_t other) {
    const std::uint64_t first = root_of(one);
    if (const std::uint64_t second = root_of(other); first != second) parents_[first] = second;
  }

 private:
  std::map<std::uint64_t, std::uint64_t> parents_;
};

/// Other requests only wait for their group's outcome, and then find their targets by themselves.
std::uint64_t entity_in_group(const wire::Request& request) {
  const bool counts =
      request.group() != 0 && is_world_command(request) && request.command() != Reflect<CreateEntity>::command_id;
  return counts ? entity_changed_by(request) : 0;
}

}  // namespace

template <class Visit>
void FrameSplitter::each_item(const wire::PeerFrame& frame, Visit visit) const {
  for (const wire::Write& item : frame.writes())
    visit(item.entity(), item.group(), [&item](wire::PeerFrame& part) { *part.add_writes() = item; });
  for (const wire::Emission& item : frame.emissions())
    visit(item.event().entity(), item.group(), [&item](wire::PeerFrame& part) { *part.add_emissions() = item; });
  for (const wire::Response& item : frame.answers())
    visit(entity_of_answer_(item.id()), item.group(), [&item](wire::PeerFrame& part) { *part.add_answers() = item; });
  for (const wire::Release& item : frame.releases())
    visit(item.entity(), 0U, [&item](wire::PeerFrame& part) { *part.add_releases() = item; });
  for (const wire::Request& item : frame.requests())
    visit(entity_in_group(item), item.group(), [&item](wire::PeerFrame& part) { *part.add_requests() = item; });
}

bool FrameSplitter::names_any(const wire::PeerFrame& frame, const Predicate& is_wanted) const {
  bool has_any = false;
  each_item(frame, [&](std::uint64_t entity, std::uint32_t /*group*/, const auto& /*add_to*/) {
    has_any = has_any || (entity != 0 && is_wanted(entity));
  });
  return has_any;
}

auto FrameSplitter::split(const wire::PeerFrame& frame, const Predicate& is_elsewhere) const -> std::vector<Part> {
  const std::set<std::uint32_t> failed(frame.failed_groups().begin(), frame.failed_groups().end());
  EntitySets sets;
  std::map<std::uint32_t, std::uint64_t> entity_of_group;
  each_item(frame, [&](std::uint64_t entity, std::uint32_t group, const auto& /*add_to*/) {
    if (entity != 0 && group != 0 && !failed.contains(group))
      sets.join(entity, entity_of_group.try_emplace(group, entity).first->second);
  });
  std::map<std::uint64_t, std::size_t> part_of_root;
  each_item(frame, [&](std::uint64_t entity, std::uint32_t /*group*/, const auto& /*add_to*/) {
    if (entity != 0 && is_elsewhere(entity)) part_of_root.try_emplace(sets.root_of(entity), part_of_root.size());
  });

  std::vector<Part> parts(part_of_root.size() + 1);
  each_item(frame, [&](std::uint64_t entity, std::uint32_t group, const auto& add_to) {
    const auto found = part_of_root.find(sets.root_of(entity != 0 ? entity : entity_of_group[group]));
    Part& part = found != part_of_root.end() ? parts[found->second] : parts.back();
    add_to(part.frame);
    if (entity != 0) part.entities.insert(entity);
    if (failed.contains(group)) part.frame.add_failed_groups(group);
  });
  return parts;
}

void FrameSplitter::fail_spanning_groups(wire::PeerFrame& frame,
                                         const std::function<std::uint32_t(std::uint64_t)>& server_of) const {
  std::map<std::uint32_t, std::uint32_t> server_of_group;
  std::set<std::uint32_t> spanning;
  each_item(frame, [&](std::uint64_t entity, std::uint32_t group, const auto& /*add_to*/) {
    const std::uint32_t server = entity != 0 && group != 0 ? server_of(entity) : 0;
    if (server != 0 && server_of_group.try_emplace(group, server).first->second != server) spanning.insert(group);
  });
  frame.mutable_failed_groups()->Add(spanning.begin(), spanning.end());
}

}  // namespace mayfly::detail
