#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cursor.h"
#include "exchange_finder.h"
#include "item_json.h"
#include "recording_index.h"
#include "search_query.h"
#include "window.h"

// The page's views of the cursor's tick and client. page/api.js declares the types.
namespace mayfly::tool {

/// Mostly binary arrays, since JSON would be too slow for a large world. It has the interest of `client`, also in that
/// client's own capture.
std::string encode_map(Cursor& cursor, std::uint64_t client);
/// The entities that match. With an empty search they form a tree, without the descendants of those in `collapsed`.
detail::Json list_entities(Cursor& cursor, const SearchQuery& search, const std::set<std::uint64_t>& collapsed,
                           Window window);
detail::Json describe_entity(Cursor& cursor, std::uint64_t entity);

/// The items of the cursor's tick.
class Feed {
 public:
  struct Filter {
    std::set<Item::Kind> hidden_kinds{};
    /// 0 means all entities.
    std::uint64_t entity = 0;
  };

  Feed(Cursor& cursor, const RecordingIndex& recording_index, ExchangeFinder& exchanges);

  [[nodiscard]] detail::Json list(const Filter& filter, Window window);
  /// The item with that key in full. For a command, that is its request and its response.
  [[nodiscard]] detail::Json open(const std::string& key);

 private:
  [[nodiscard]] std::optional<Exchange> exchange_of(const Item& item);
  [[nodiscard]] bool concerns_client(const Item& command);
  [[nodiscard]] detail::Json describe(const Item& item, std::size_t ordinal);

  Cursor& cursor_;
  ExchangeFinder& exchanges_;
  std::vector<Item> out_of_band_;
  std::array<std::vector<const Item*>, Item::kind_names.size()> by_kind_;
};

}  // namespace mayfly::tool
