#include "mayfly/timeline/state_type.h"

#include "replicator.h"
#include "schema/row_codec.h"

namespace mayfly::detail {

const void* StateType::find(const World& world, Entity entity) const {
  const Pool& pool = WorldAccess::registry(world).pool(*value);
  const Pool::Entry* entry = pool.find(entity);
  return entry != nullptr ? pool.address(entry->slot) : nullptr;
}

bool StateType::has_authority(const World& world, Entity entity) const {
  const Pool::Entry* entry = WorldAccess::registry(world).pool(*value).find(entity);
  return entry != nullptr && entry->state.authority != Authority::NotAuthoritative;
}

void* StateType::write(World& world, Entity entity) const {
  Pool& pool = WorldAccess::registry(world).pool(*value);
  Pool::Entry* entry = pool.find(entity);
  if (entry == nullptr || entry->state.authority == Authority::NotAuthoritative) return nullptr;
  pool.note_write(entity, entry->state);
  return pool.address(entry->slot);
}

void StateType::round(const World& world, void* target) const {
  WorldAccess::replicator(world).projection().round(id, target);
}

PredictedParts::PredictedParts(const World& world, Entity entity, const StateType& type) {
  const Pool& pool = WorldAccess::registry(world).pool(*type.predicted);
  if (!pool.contains(entity)) return;
  auto* const start = static_cast<std::byte*>(pool.value_of(entity));
  value = start;
  smoothed = start + type.value->size;
  teleported = reinterpret_cast<bool*>(start + 2 * type.value->size);
}

RowTeleports link_teleports(World& world) {
  return RowConverter<Parent>(world).to_rows({.when = [](const Parent& from, const Parent& to) {
    return from.entity != to.entity || from.own_position != to.own_position;
  }});
}

StateCodec::StateCodec(World& world, const StateType& type)
    : world_(world),
      type_(type),
      channel_(static_cast<ComponentChannel&>(*WorldAccess::replicator(world).channels().of(*type.value->key).channel)),
      binding_(world, *type.value->key, type.id, channel_.table()),
      blender_(binding_.layout()),
      scratch_(make()) {}

std::shared_ptr<void> StateCodec::make() const { return channel_.copy(nullptr); }

Row StateCodec::rounded(RowView row) const {
  from_row(row, scratch_.get());
  type_.round(world_, scratch_.get());
  Row result;
  to_row(scratch_.get(), result);
  return result;
}

// A default value is never changed by rounding, so it can stand for "no difference".
std::string StateCodec::encode_unrounded(RowView row) const {
  Row differing = rounded(row);
  const auto keep_differing = [](auto& leaves, const auto& exact) {
    for (std::size_t index = 0; index < leaves.size(); ++index)
      leaves[index] = leaves[index] == exact[index] ? std::remove_cvref_t<decltype(exact[0])>{} : exact[index];
  };
  keep_differing(differing.columns, row.columns);
  keep_differing(differing.blobs, row.blobs);
  return encode_row(binding_.layout(), differing.view());
}

void StateCodec::refine(Row& row, std::string_view unrounded) const {
  Row exact;
  if (unrounded.empty() || !decode_row(binding_.layout(), unrounded, exact)) return;
  const Row expected = rounded(exact.view());
  const auto take_matching = [](auto& leaves, const auto& exact_leaves, const auto& rounded_leaves) {
    for (std::size_t index = 0; index < leaves.size(); ++index) {
      if (rounded_leaves[index] == leaves[index]) leaves[index] = exact_leaves[index];
    }
  };
  take_matching(row.columns, exact.columns, expected.columns);
  take_matching(row.blobs, exact.blobs, expected.blobs);
}

}  // namespace mayfly::detail
