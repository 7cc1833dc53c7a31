#include "blob_change.h"

#include "schema/blob_diff.h"
#include "schema/map_patch.h"
#include "schema/rounded_floats.h"

namespace mayfly::detail {
namespace {

/// A shorter value is always sent whole.
constexpr std::size_t least_spliced_bytes = 32;

std::uint32_t hash_of(std::string_view bytes) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 16777619U;
  return hash;
}

}  // namespace

bool describe_change(const Blob& blob, std::string_view before, std::string_view after, BlobBase base,
                     wire::BlobChange& change) {
  std::string buffer;
  if (blob.is_map) {
    diff_map(blob, before, after, *change.mutable_value(), *change.mutable_erased());
    if (blob.is_rounded) change.set_value(std::string(to_wire(blob, change.value(), buffer)));
    return !change.value().empty() || !change.erased().empty();
  }
  const std::string_view whole = to_wire(blob, after, buffer);
  if (base != BlobBase::Unknown && whole.size() >= least_spliced_bytes && before != after) {
    Splices splices = diff_blob(blob, before, after);
    if (splices.inserted.size() + 2 * splices.counts.size() + least_spliced_bytes / 4 < whole.size()) {
      change.set_value(std::move(splices.inserted));
      change.mutable_splices()->Add(splices.counts.begin(), splices.counts.end());
      if (base == BlobBase::Expected) change.set_base_hash(hash_of(before));
      return true;
    }
  }
  change.mutable_value()->assign(whole);
  return before != after;
}

bool apply_change(const Blob& blob, const wire::BlobChange& change, std::string& value) {
  if (!change.splices().empty()) {
    return !blob.is_map && (change.base_hash() == 0 || change.base_hash() == hash_of(value)) &&
           apply_splices({change.splices().data(), static_cast<std::size_t>(change.splices_size())}, change.value(),
                         value);
  }
  if (!blob.is_map) return expand_floats(scope_of(blob), value = change.value());
  std::string set = change.value();
  return expand_floats(scope_of(blob), set) && patch_map(blob, value, set, change.erased());
}

std::string_view to_wire(const Blob& blob, std::string_view value, std::string& buffer) {
  return blob.is_rounded ? compact_floats(scope_of(blob), value, buffer) : value;
}

}  // namespace mayfly::detail
