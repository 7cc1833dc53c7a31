#pragma once

#include <array>
#include <cstdint>

#include "cells.h"
#include "mayfly/zone.pb.h"

namespace mayfly::detail {

/// Some entities of which a server asks for copies.
struct Want {
  static Want everything() { return {zone::Want::EVERYTHING}; }
  static Want cells(const CellBox& box) { return {zone::Want::CELLS, 0, box}; }
  static Want entity(std::uint64_t id) { return {zone::Want::ENTITY, id}; }
  static Want component(std::uint32_t id) { return {zone::Want::COMPONENT, id}; }

  static Want from_message(const zone::Want& message) {
    const auto number = [&message](int index) { return index < message.numbers_size() ? message.numbers(index) : 0; };
    if (message.kind() != zone::Want::CELLS) return {message.kind(), static_cast<std::uint64_t>(number(0))};
    const auto at = [&](int index) { return static_cast<std::int32_t>(number(index)); };
    return cells({{at(0), at(1), at(2)}, {at(3), at(4), at(5)}});
  }
  void to_message(zone::Want& message) const {
    message.set_kind(kind);
    if (kind != zone::Want::CELLS) return message.add_numbers(static_cast<std::int64_t>(id));
    for (const Cell& corner : {box.low, box.high}) message.mutable_numbers()->Add(corner.begin(), corner.end());
  }

  auto operator<=>(const Want&) const = default;

  zone::Want::Kind kind;
  std::uint64_t id = 0;
  CellBox box{};
};

}  // namespace mayfly::detail
