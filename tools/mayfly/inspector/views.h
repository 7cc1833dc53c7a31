#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "cursor.h"
#include "recording_index.h"

// What the page shows of the cursor's tick; page/api.js has the shapes. Entity ids are text, since JavaScript's numbers
// have 53 bits. `client` is one whose view is shown, or 0.
namespace mayfly::tool {

/// The rows of a long list that are on the screen.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] bool contains(std::size_t index) const { return index >= first && index - first < count; }
};

struct FeedFilter {
  std::set<Item::Kind> hidden_kinds{};
  /// 0 is all.
  std::uint64_t entity = 0;
};

inline std::string entity_id(std::uint64_t id) { return std::to_string(id); }

/// Mostly arrays of numbers, since JSON would be too slow for a large world.
std::string encode_map(Cursor& cursor, std::uint64_t client);
/// Each word of `search` must be an entity's id, or be in its name, its type, a component's name or its writer's.
detail::Json list_entities(Cursor& cursor, std::uint64_t client, const std::string& search, Window window);
detail::Json describe_entity(Cursor& cursor, std::uint64_t client, std::uint64_t entity);
detail::Json list_feed(Cursor& cursor, const RecordingIndex& recording_index, const FeedFilter& filter, Window window);

}  // namespace mayfly::tool
