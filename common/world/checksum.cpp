#include <cstdint>
#include <string_view>

#include "mayfly/reactive/world.h"
#include "replicator.h"

namespace mayfly {
namespace {

/// FNV-1a, because std::hash differs between a server's platform and its clients'.
class Hash {
 public:
  void add(std::uint64_t number) {
    for (int byte = 0; byte < 8; ++byte, number >>= 8U) add_byte(static_cast<std::uint8_t>(number));
  }
  void add(std::string_view bytes) {
    add(bytes.size());
    for (const char byte : bytes) add_byte(static_cast<std::uint8_t>(byte));
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  void add_byte(std::uint8_t byte) { value_ = (value_ ^ byte) * 0x100000001B3U; }

  std::uint64_t value_ = 0xCBF29CE484222325U;
};

}  // namespace

std::uint64_t World::checksum() const {
  const detail::Projection& projection = replicator_->projection();
  if (projection.replica() == nullptr) return 0;
  // A sum, since peers hold entities and components in different orders.
  std::uint64_t sum = 0;
  detail::Row values;
  for (const auto& [entity, slot] : projection.replica()->entities().items()) {
    Hash entity_hash;
    entity_hash.add(entity);
    sum += entity_hash.value();
    for (const detail::RowRef row : projection.replica()->record(slot).rows) {
      const std::uint32_t component = projection.replica()->type(row).id;
      if (component == component_id<Access> || component == component_id<Interest>) continue;
      projection.read(row, values);
      if (component == component_id<Persistent> && !values.blobs.front().empty()) continue;
      Hash hash = entity_hash;
      hash.add(component);
      for (const std::int64_t column : values.columns) hash.add(static_cast<std::uint64_t>(column));
      for (const std::string& blob : values.blobs) hash.add(blob);
      sum += hash.value();
    }
  }
  return sum;
}

}  // namespace mayfly
