#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "cursor.h"
#include "recording_index.h"

// The page's views of the cursor's tick. page/api.js declares the types. Entity ids are strings, since JavaScript's
// numbers have 53 bits. `client` selects a client's view, or is 0 for the whole world.
namespace mayfly::tool {

/// The visible rows of a long list.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] bool contains(std::size_t index) const { return index >= first && index - first < count; }
};

struct FeedFilter {
  std::set<Item::Kind> hidden_kinds{};
  /// 0 means all entities.
  std::uint64_t entity = 0;
};

inline std::string entity_id(std::uint64_t id) { return std::to_string(id); }

/// Mostly binary arrays, since JSON would be too slow for a large world.
std::string encode_map(Cursor& cursor, std::uint64_t client);
/// Each word of `search` must equal an entity's id, or occur in its name, its type, a component name or a writer name.
detail::Json list_entities(Cursor& cursor, std::uint64_t client, const std::string& search, Window window);
detail::Json describe_entity(Cursor& cursor, std::uint64_t client, std::uint64_t entity);
detail::Json list_feed(Cursor& cursor, const RecordingIndex& recording_index, const FeedFilter& filter, Window window);

}  // namespace mayfly::tool
