#include "map_patch.h"

#include <algorithm>
#include <compare>
#include <functional>
#include <iterator>
#include <vector>

#include "message_type.h"
#include "scalar.h"
#include "validate.h"
#include "wire.h"

namespace mayfly::detail {
namespace {

/// A key or a value, normalised so that encoding differences do not affect comparison. Keys sort as in a std::map, so a
/// patched map has exactly the bytes that its writer encoded.
struct Half {
  std::uint64_t scalar = 0;
  std::string_view payload;

  auto operator<=>(const Half&) const = default;
};

struct Entry {
  Half key;
  Half value;
  std::string_view key_field;
  std::string_view bytes;
};

Half read_half(ValueType type, const WireField& wire) {
  if (!is_scalar(type)) return {.scalar = 0, .payload = wire.payload};
  return {.scalar = static_cast<std::uint64_t>(from_wire(type, wire.scalar)), .payload = {}};
}

Entry read_entry(const FieldType& field, const WireField& whole) {
  Entry entry;
  entry.bytes = whole.bytes;
  int value_count = 0;
  each_field(whole.payload, [&](const WireField& wire) {
    if (wire.holds(map_key_number, field.key_type)) {
      entry.key = read_half(field.key_type, wire);
      entry.key_field = wire.bytes;
    } else if (wire.holds(map_value_number, field.type)) {
      entry.value = read_half(field.type, wire);
      ++value_count;
    }
    return true;
  });
  // A message value split into several pieces is their merge, so compare the whole entry, not just the last piece.
  if (value_count > 1 && field.type == ValueType::Message) entry.value = {.scalar = 1, .payload = whole.payload};
  entry.key.scalar = key_rank(field.key_type, static_cast<std::int64_t>(entry.key.scalar));
  return entry;
}

/// Sorted by key. If a key is repeated, the last entry wins.
std::vector<Entry> read_entries(const Blob& blob, std::string_view bytes) {
  const FieldType& field = *blob.parent->find(blob.numbers.front());
  std::vector<Entry> entries;
  each_field(bytes, [&](const WireField& wire) {
    if (wire.holds(field.number, ValueType::Message)) entries.push_back(read_entry(field, wire));
    return true;
  });
  if (std::ranges::adjacent_find(entries, std::greater_equal{}, &Entry::key) == entries.end()) return entries;
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) {
    return left.key != right.key ? left.key < right.key : left.bytes.data() > right.bytes.data();
  });
  entries.erase(std::ranges::unique(entries, {}, &Entry::key).begin(), entries.end());
  return entries;
}

const Entry* find_entry(const std::vector<Entry>& entries, const Half& key) {
  const auto found = std::ranges::lower_bound(entries, key, {}, &Entry::key);
  return found != entries.end() && found->key == key ? &*found : nullptr;
}

}  // namespace

void diff_map(const Blob& blob, std::string_view before, std::string_view after, std::string& set,
              std::string& erased) {
  set.clear();
  erased.clear();
  const std::vector<Entry> old_entries = read_entries(blob, before);
  const std::vector<Entry> new_entries = read_entries(blob, after);
  for (const Entry& entry : new_entries) {
    const Entry* old = find_entry(old_entries, entry.key);
    if (old == nullptr || old->value != entry.value) set += entry.bytes;
  }
  for (const Entry& entry : old_entries) {
    if (find_entry(new_entries, entry.key) != nullptr) continue;
    DelimitedField key_only(erased, blob.numbers.front());
    erased += entry.key_field;
    key_only.finish();
  }
}

bool patch_map(const Blob& blob, std::string& map, std::string_view set, std::string_view erased) {
  if (!blob.is_map || !is_valid(blob, set) || !is_valid(blob, erased)) return false;
  const std::vector<Entry> set_entries = read_entries(blob, set);
  const std::vector<Entry> erased_entries = read_entries(blob, erased);
  std::vector<Entry> kept = read_entries(blob, map);
  std::erase_if(kept, [&](const Entry& entry) { return find_entry(erased_entries, entry.key) != nullptr; });

  std::vector<Entry> merged;
  merged.reserve(set_entries.size() + kept.size());
  // For a key in both ranges, set_union() takes the entry from the first.
  std::ranges::set_union(set_entries, kept, std::back_inserter(merged), {}, &Entry::key, &Entry::key);
  std::string patched;
  patched.reserve(map.size() + set.size());
  for (const Entry& entry : merged) patched += entry.bytes;
  map = std::move(patched);
  return true;
}

}  // namespace mayfly::detail
