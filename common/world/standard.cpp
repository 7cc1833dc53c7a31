#include "mayfly/reactive/standard.h"

#include <algorithm>

#include "channels.h"
#include "mayfly/reactive/glue.h"

namespace mayfly {

bool satisfies(const Identity& identity, const Rule& rule) {
  const auto has = [&identity](const std::string& attribute) { return identity.has(attribute); };
  return (!rule.any_of.is_set() || std::ranges::any_of(rule.any_of, has)) &&
         (!rule.all_of.is_set() || (!rule.all_of.empty() && std::ranges::all_of(rule.all_of, has)));
}

std::vector<detail::TypeGlue> detail::standard_glue() {
  return {glue<Position>(),         glue<Rotation>(),        glue<Parent>(),        glue<Metadata>(),
          glue<Access>(),           glue<Interest>(),        glue<Persistent>(),    glue<Steered>(),
          glue<InputsApplied>(),    glue<Spawned>(),         glue<SpawnOrigin>(),   glue<CreateEntity>(),
          glue<DeleteEntity>(),     glue<ReserveIds>(),      glue<QueryEntities>(), glue<AddComponents>(),
          glue<RemoveComponents>(), glue<AssignAuthority>(), glue<UnloadEntity>(),  glue<LoadEntity>(),
          glue<BringTogether>()};
}

}  // namespace mayfly
