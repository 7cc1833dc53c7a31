#include "parent_races.h"

namespace mayfly::detail {
namespace {

/// Servers index a cycle in different orders and so ignore different links, but all agree on its highest id.
std::uint32_t child_to_detach(const ZoneContext& context, std::uint32_t ignored, std::uint64_t parent) {
  std::uint32_t highest = ignored;
  for (auto slot = context.replica.slot_of(parent); slot; slot = context.hierarchy.parent_of(*slot, Inherited::Any)) {
    if (*slot == ignored) return highest;
    if (context.replica.record(*slot).id > context.replica.record(highest).id) highest = *slot;
  }
  return ignored;
}

}  // namespace

void clear_invalid_parents(ZoneContext& context) {
  for (const auto& [ignored, parent] : context.hierarchy.ignored_links()) {
    if (context.replica.record(ignored).detached) continue;
    const std::string fault = context.hierarchy.find_fault(context.replica.record(ignored).id, parent);
    if (fault.empty()) continue;
    const std::uint32_t child = child_to_detach(context, ignored, parent);
    const std::optional<RowRef> row = context.replica.find_in_slot(child, component_id<Parent>);
    if (!row || !context.owns(child)) continue;
    context.logger.error("the Parent of entity {} is cleared, since {}", context.replica.record(child).id, fault);
    static_cast<Parent*>(context.projection.value_of(*row))->entity = {};
    context.host.commit_value(*row);
    // A new grant resets the client to the server's value.
    if (const PeerId writer = context.replica.info(*row).writer; !is_server(writer))
      context.authorities.transfer(*row, writer);
  }
  context.hierarchy.update();
}

}  // namespace mayfly::detail
