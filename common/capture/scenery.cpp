#include "scenery.h"

#include "protocol/tick_encoder.h"

namespace mayfly::detail {

bool Scenery::load(std::string_view world) {
  const bool loaded = apply(world, nullptr, [] { return true; });
  // A reused message keeps its memory.
  wire::Tick().Swap(&tick_);
  return loaded;
}

std::string encode_world(Replica& replica) {
  TickEncoder encoder(replica);
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    if (replica.record(slot).id != 0) encoder.add_entity(replica.record(slot).id);
  }
  for (const Table& table : replica.tables()) {
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      if (table.occupied(place)) encoder.add_row({table.type().index, place}, place);
    }
  }
  std::string world;
  encoder.finish(world);
  return world;
}

}  // namespace mayfly::detail
