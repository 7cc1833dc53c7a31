#include "differences.h"

#include <algorithm>

#include "expected_view.h"
#include "world/replicator.h"

namespace mayfly::detail {
namespace {

std::string describe(std::uint64_t entity, const std::string& type, std::string_view fault) {
  return "entity " + std::to_string(entity) + (type.empty() ? "" : ", " + type) + ": " + std::string(fault);
}

using Visibility = ExpectedView::Visibility;

bool holds_same(const Projection& truth, RowRef row, const Projection& received, RowRef copy) {
  if (received.state_of(copy) == nullptr) return true;
  Row expected;
  RowChange change;
  truth.read(row, expected);
  return received.compare(copy, expected.view(), change) && change.leaves().empty();
}

void find_lacking(const Projection& truth, const Projection& received, const ExpectedView& view,
                  std::vector<std::string>& lines) {
  for (const auto& [entity, slot] : truth.replica()->entities().items()) {
    if (!received.replica()->entities().contains(entity)) {
      if (view.of(entity) == Visibility::Shown) lines.push_back(describe(entity, {}, "the client lacks it"));
      continue;
    }
    for (const RowRef row : truth.replica()->record(slot).rows) {
      const ComponentType& type = truth.replica()->type(row);
      const std::optional<RowRef> copy = received.replica()->find(entity, type.id);
      if (copy ? holds_same(truth, row, received, *copy) || view.of(entity, type.id) == Visibility::Hidden
               : view.of(entity, type.id) != Visibility::Shown)
        continue;
      lines.push_back(describe(entity, type.name, copy ? "the values differ" : "the client lacks it"));
    }
  }
}

void find_extra(const Replica& copy, const ExpectedView& view, std::vector<std::string>& lines) {
  for (const auto& [entity, slot] : copy.entities().items()) {
    if (view.of(entity) == Visibility::Hidden) {
      lines.push_back(describe(entity, {}, "only the client has it"));
      continue;
    }
    for (const RowRef row : copy.record(slot).rows) {
      if (view.of(entity, copy.type(row).id) == Visibility::Hidden)
        lines.push_back(describe(entity, copy.type(row).name, "only the client has it"));
    }
  }
}

}  // namespace

std::vector<std::string> find_differences(Server& server, Entity connection, World& client) {
  const Projection& received = WorldAccess::replicator(client).projection();
  if (received.replica() == nullptr) return {"the client is not connected"};
  const ExpectedView view(server, connection);
  std::vector<std::string> lines;
  find_lacking(WorldAccess::replicator(server.world()).projection(), received, view, lines);
  find_extra(*received.replica(), view, lines);
  std::ranges::sort(lines);
  return lines;
}

}  // namespace mayfly::detail
