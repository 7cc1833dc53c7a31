#include "edge_scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "edge_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mayfly::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, MemberBlock::size> floats;

// Each test is for being clearly away from the edge, so that a NaN counts as near.
template <ShapeEdge::Kind kind>
HWY_INLINE void scan_as(const ShapeEdge& edge, const MemberBlock* blocks, std::span<const std::uint32_t> listed,
                        std::uint8_t* HWY_RESTRICT near) {
  for (const std::uint32_t index : listed) {
    const MemberBlock& block = blocks[index];
    std::uint64_t far = 0;
    for (std::size_t lane = 0; lane < MemberBlock::size; lane += hn::Lanes(floats)) {
      const auto x = hn::Sub(hn::Load(floats, block.x.data() + lane), hn::Set(floats, edge.center[0]));
      const auto y = hn::Sub(hn::Load(floats, block.y.data() + lane), hn::Set(floats, edge.center[1]));
      const auto z = hn::Sub(hn::Load(floats, block.z.data() + lane), hn::Set(floats, edge.center[2]));
      const auto band = hn::Add(hn::Load(floats, block.move.data() + lane), hn::Set(floats, edge.slack));
      std::uint64_t bits = 0;
      if constexpr (kind == ShapeEdge::Kind::Box) {
        const auto outside = hn::Max(hn::Max(hn::Sub(hn::Abs(x), hn::Set(floats, edge.reach[0])),
                                             hn::Sub(hn::Abs(y), hn::Set(floats, edge.reach[1]))),
                                     hn::Sub(hn::Abs(z), hn::Set(floats, edge.reach[2])));
        hn::StoreMaskBits(floats, hn::Gt(hn::Abs(outside), band), reinterpret_cast<std::uint8_t*>(&bits));
      } else {
        auto square = hn::MulAdd(x, x, hn::Mul(z, z));
        if constexpr (kind == ShapeEdge::Kind::Sphere) square = hn::MulAdd(y, y, square);
        const auto inner = hn::Sub(hn::Set(floats, edge.reach[0]), band);
        const auto outer = hn::Add(hn::Set(floats, edge.reach[0]), band);
        const auto is_far =
            hn::Or(hn::Lt(square, hn::Mul(inner, hn::Abs(inner))), hn::Gt(square, hn::Mul(outer, outer)));
        hn::StoreMaskBits(floats, is_far, reinterpret_cast<std::uint8_t*>(&bits));
      }
      far |= bits << lane;
    }
    *near++ = static_cast<std::uint8_t>(~far);
  }
}

void scan(const ShapeEdge& edge, const MemberBlock* blocks, std::span<const std::uint32_t> listed, std::uint8_t* near) {
  switch (edge.kind) {
    case ShapeEdge::Kind::Sphere:
      return scan_as<ShapeEdge::Kind::Sphere>(edge, blocks, listed, near);
    case ShapeEdge::Kind::Cylinder:
      return scan_as<ShapeEdge::Kind::Cylinder>(edge, blocks, listed, near);
    case ShapeEdge::Kind::Box:
      return scan_as<ShapeEdge::Kind::Box>(edge, blocks, listed, near);
  }
}

}  // namespace
}  // namespace mayfly::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mayfly::detail {

HWY_EXPORT(scan);

void scan_edge(const ShapeEdge& edge, const MemberBlock* blocks, std::span<const std::uint32_t> listed,
               std::uint8_t* near) {
  HWY_DYNAMIC_DISPATCH(scan)(edge, blocks, listed, near);
}

}  // namespace mayfly::detail
#endif
