#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cells.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// The number of entities in each cell that has any.
using CellLoads = std::map<Cell, std::uint64_t>;

/// At most a few thousand cells are kept, each with the load of those that were left out before it.
std::string encode_loads(const CellLoads& loads);
void add_encoded_loads(const std::string& bytes, CellLoads& loads);

/// Divides all of space among servers, as one box for each.
class CellMap {
 public:
  /// Gives each server about the same load, and where it can, the cells that it has in `before`.
  static CellMap plan(std::span<const ServerId> servers, const CellLoads& loads, const CellMap& before);
  static CellMap decode(const std::string& bytes);
  [[nodiscard]] std::string encode() const;

  /// 0 if the map is empty.
  [[nodiscard]] ServerId owner_of(const Cell& cell) const;
  [[nodiscard]] std::optional<CellBox> region_of(ServerId server) const;
  /// Ascending.
  [[nodiscard]] std::vector<ServerId> servers() const;
  [[nodiscard]] std::uint64_t heaviest_load(const CellLoads& loads) const;

  bool operator==(const CellMap&) const = default;

 private:
  std::map<ServerId, CellBox> regions_;
};

}  // namespace mayfly::detail
