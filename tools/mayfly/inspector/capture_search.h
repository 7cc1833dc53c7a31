#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "entity_search.h"
#include "item_search.h"
#include "window.h"

namespace mayfly::tool {

/// One search of a whole recording. Its results can be shown while it runs.
class CaptureSearch {
 public:
  static constexpr std::size_t max_hits_of_a_kind = 1000;

  CaptureSearch(const Recording& recording, SearchQuery query, std::uint64_t client)
      : recording_(recording),
        query_(std::move(query)),
        entities_(recording, query_, client, max_hits_of_a_kind),
        items_(recording, query_, client, max_hits_of_a_kind) {}
  CaptureSearch(const CaptureSearch&) = delete;
  CaptureSearch& operator=(const CaptureSearch&) = delete;

  /// Reads a little more, and returns whether there may be more.
  bool read_on();
  /// Lists the entities, and then the items by kind.
  [[nodiscard]] detail::Json describe(Window window) const;

 private:
  const Recording& recording_;
  SearchQuery query_;
  EntitySearch entities_;
  ItemSearch items_;
};

}  // namespace mayfly::tool
