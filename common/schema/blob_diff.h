#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/schema/update_details.h"
#include "model.h"

// Finds what has changed in a blob, by walking the lists and messages inside it.
namespace mayfly::detail {

/// Turns one string of bytes into another.
struct Splices {
  /// For each splice, three counts of bytes: those to keep, to erase and to insert. The bytes after the last are kept.
  std::vector<std::uint32_t> counts;
  std::string inserted;
};

Splices diff_blob(const Blob& blob, std::string_view before, std::string_view after);

/// Returns false, leaving `bytes` unchanged, if the splices do not fit it.
[[nodiscard]] bool apply_splices(std::span<const std::uint32_t> counts, std::string_view inserted, std::string& bytes);

/// The blob must be a list.
std::vector<ListEdit> diff_list(const Blob& blob, std::string_view before, std::string_view after);

}  // namespace mayfly::detail
