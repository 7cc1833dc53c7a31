#pragma once

#include <chrono>

#include "mayfly/core/time.h"

namespace mayfly {

/// For a world that several servers share. All of them must have the same size and margin.
struct CellOptions {
  /// The side of a cell, in the units of Position. 0 means that the server has the world to itself.
  double size{};
  /// A server has copies of what is within this many cells of its own.
  int border{1};
  /// How far an entity must be beyond its server's cells before it is handed over, as a fraction of a cell.
  double margin{0.1};
  /// How long a silent server keeps its cells.
  Duration lease{std::chrono::seconds{3}};
};

}  // namespace mayfly
