#include "differences.h"

#include <algorithm>
#include <functional>

#include "server/server_access.h"
#include "world/replicator.h"

namespace mayfly::detail {
namespace {

std::string describe(std::uint64_t entity, const std::string& type, std::string_view fault) {
  return "entity " + std::to_string(entity) + (type.empty() ? "" : ", " + type) + ": " + std::string(fault);
}

using Shows = std::function<bool(std::uint64_t entity, std::uint32_t component)>;

bool holds_same(const Projection& truth, RowRef row, const Projection& mirror, RowRef copy) {
  if (mirror.state_of(copy) == nullptr) return true;
  Row expected;
  RowChange change;
  truth.read(row, expected);
  return mirror.compare(copy, expected.view(), change) && change.leaves().empty();
}

void find_lacking(const Projection& truth, const Projection& mirror, const Shows& shows,
                  std::vector<std::string>& lines) {
  for (const auto& [entity, slot] : truth.replica()->entities()) {
    if (!shows(entity, 0)) continue;
    if (!mirror.replica()->entities().contains(entity)) {
      lines.push_back(describe(entity, {}, "the client lacks it"));
      continue;
    }
    for (const RowRef row : truth.replica()->record(slot).rows) {
      const ComponentType& type = truth.replica()->type(row);
      const std::optional<RowRef> copy = mirror.replica()->find(entity, type.id);
      if (!shows(entity, type.id) || (copy && holds_same(truth, row, mirror, *copy))) continue;
      lines.push_back(describe(entity, type.name, copy ? "the values differ" : "the client lacks it"));
    }
  }
}

void find_extra(const Replica& copy, const Shows& shows, std::vector<std::string>& lines) {
  for (const auto& [entity, slot] : copy.entities()) {
    if (!shows(entity, 0)) {
      lines.push_back(describe(entity, {}, "only the client has it"));
      continue;
    }
    for (const RowRef row : copy.record(slot).rows) {
      if (!shows(entity, copy.type(row).id))
        lines.push_back(describe(entity, copy.type(row).name, "only the client has it"));
    }
  }
}

}  // namespace

std::vector<std::string> find_differences(Server& server, Entity connection, World& client) {
  const Projection& mirror = WorldAccess::replicator(client).projection();
  if (mirror.replica() == nullptr) return {"the client is not connected"};
  const Shows shows = std::bind_front(ServerAccess::shows, std::ref(server), connection);
  std::vector<std::string> lines;
  find_lacking(WorldAccess::replicator(server.world()).projection(), mirror, shows, lines);
  find_extra(*mirror.replica(), shows, lines);
  std::ranges::sort(lines);
  return lines;
}

}  // namespace mayfly::detail
