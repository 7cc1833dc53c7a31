#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "json.h"

namespace mayfly::detail {

/// Parsed JSON, with the position of each value and key for error messages.
///
/// Repeated keys are kept, for expect_object() to report. Any number but a plain 64-bit integer is a verbatim_number().
struct JsonDocument {
  Json root;
  /// The byte offset of each value and key, in the order of the text.
  std::vector<std::size_t> offsets;

  /// Searches the tree. Returns 0 for a value that is not in the tree, such as a copy.
  [[nodiscard]] std::size_t offset_of(JsonPlace place) const;

  /// Calls `reader(root)`, and converts the place of any JsonError to an offset.
  template <class Reader>
  decltype(auto) read(Reader reader) const {
    try {
      return reader(root);
    } catch (JsonError& error) {
      error.place = offset_of(error.place);
      throw;
    }
  }
};

/// Receives the elements of the root's list `key` one at a time, so that a large file is never in memory as one tree.
struct StreamedList {
  std::string_view key;
  std::function<void(const JsonDocument&)> take;
};

/// Throws JsonError.
JsonDocument parse_json(std::string_view text, const StreamedList& streamed = {});

}  // namespace mayfly::detail
