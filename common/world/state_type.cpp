#include "mayfly/timeline/state_type.h"

#include "schema/row_codec.h"

namespace mayfly::detail {

RowTeleports link_teleports(World& world) {
  return RowConverter<Parent>(world).to_rows({.when = [](const Parent& from, const Parent& to) {
    return from.entity != to.entity || from.own_position != to.own_position;
  }});
}

StateCodec::StateCodec(World& world, const StateType& type)
    : world_(world),
      type_(type),
      binding_(world, *type.key, type.id, type.table()),
      blender_(binding_.layout()),
      scratch_(type.make()) {}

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
