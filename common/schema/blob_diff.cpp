#include "blob_diff.h"

#include <algorithm>

#include "sequence_diff.h"
#include "walk.h"

namespace mayfly::detail {
namespace {

using Slices = std::vector<std::string_view>;

/// Splits `bytes` into whole fields. Anything malformed is one last piece.
Slices fields_of(std::string_view bytes) {
  Slices fields;
  each_field(bytes, [&](const WireField& field) {
    fields.push_back(field.bytes);
    return true;
  });
  const std::size_t used = fields.empty() ? 0 : static_cast<std::size_t>(fields.back().end() - bytes.begin());
  if (used != bytes.size()) fields.push_back(bytes.substr(used));
  return fields;
}

void split_packed(std::string_view payload, ValueType type, Slices& elements) {
  const WireType wire_type = wire_type_of(type);
  while (!payload.empty()) {
    std::size_t size = wire_type == WireType::Fixed32 ? 4 : wire_type == WireType::Fixed64 ? 8 : 1;
    while (wire_type == WireType::Varint && size < payload.size() && (payload[size - 1] & 0x80) != 0) ++size;
    elements.push_back(payload.substr(0, size));
    payload.remove_prefix(elements.back().size());
  }
}

Slices elements_of(std::string_view payload, ValueType type) {
  Slices elements;
  split_packed(payload, type, elements);
  return elements;
}

/// Each function takes two parts of the blobs that correspond. The calls go in order of position.
class SpliceFinder {
 public:
  explicit SpliceFinder(std::string_view before) : kept_until_(before.data()) {}

  Splices take() { return std::move(splices_); }

  void diff_message(const MessageType& type, std::string_view before, std::string_view after, int depth) {
    if (is_one_small_change(before, after) || depth > max_nesting) return diff_bytes(before, after);
    diff_pieces(
        before, fields_of(before), fields_of(after),
        [&](std::string_view old_field, std::string_view new_field) { diff_field(type, old_field, new_field, depth); });
  }

 private:
  /// A splice costs about this many bytes, so a shorter run between two is sent again.
  static constexpr std::size_t splice_bytes = 4;

  static void trim(std::string_view& before, std::string_view& after) {
    const auto prefix = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
    before.remove_prefix(prefix);
    after.remove_prefix(prefix);
    const auto suffix = static_cast<std::size_t>(
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin());
    before.remove_suffix(suffix);
    after.remove_suffix(suffix);
  }

  static bool is_one_small_change(std::string_view before, std::string_view after) {
    trim(before, after);
    return after.size() <= 2 * splice_bytes;
  }

  void diff_bytes(std::string_view before, std::string_view after) {
    trim(before, after);
    if (before.empty() && after.empty()) return;
    std::vector<std::uint32_t>& counts = splices_.counts;
    std::string_view kept(kept_until_, static_cast<std::size_t>(before.data() - kept_until_));
    if (counts.empty() || kept.size() >= splice_bytes)
      counts.insert(counts.end(), {static_cast<std::uint32_t>(std::exchange(kept, {}).size()), 0, 0});
    counts[counts.size() - 2] += static_cast<std::uint32_t>(kept.size() + before.size());
    counts.back() += static_cast<std::uint32_t>(kept.size() + after.size());
    splices_.inserted.append(kept).append(after);
    kept_until_ = before.data() + before.size();
  }

  /// `old_pieces` make up `before`. A piece that replaces another goes to `diff_pair`.
  template <class DiffPair>
  void diff_pieces(std::string_view before, const Slices& old_pieces, const Slices& new_pieces, DiffPair diff_pair) {
    const auto join = [](const Slices& pieces, std::size_t first, std::size_t end) {
      return std::string_view(pieces[first].begin(), pieces[end - 1].end());
    };
    for (const auto [old_first, old_count, new_first, new_count] : diff_sequences(old_pieces, new_pieces)) {
      const std::size_t pairs = std::min(old_count, new_count);
      for (std::size_t pair = 0; pair < pairs; ++pair)
        diff_pair(old_pieces[old_first + pair], new_pieces[new_first + pair]);
      const std::size_t old_end = old_first + old_count;
      if (old_count > pairs) diff_bytes(join(old_pieces, old_first + pairs, old_end), {});
      if (new_count == pairs) continue;
      const std::string_view position =
          old_end < old_pieces.size() ? old_pieces[old_end].substr(0, 0) : before.substr(before.size());
      diff_bytes(position, join(new_pieces, new_first + pairs, new_first + new_count));
    }
  }

  void diff_field(const MessageType& type, std::string_view before, std::string_view after, int depth) {
    WireField old_field;
    WireField new_field;
    const bool are_alike = WireReader(before).read_field(old_field) && WireReader(after).read_field(new_field) &&
                           new_field.holds(old_field.number, ValueType::Bytes) && old_field.type == new_field.type;
    const FieldType* field = are_alike ? type.find(old_field.number) : nullptr;
    if (field == nullptr) return diff_bytes(before, after);

    const std::string_view old_payload = before.substr(before.size() - old_field.payload.size());
    const std::string_view new_payload = new_field.payload;
    diff_bytes(before.substr(0, before.size() - old_payload.size()),
               after.substr(0, after.size() - new_payload.size()));
    if (field->shape == Shape::Map) {
      const MessageType entry{
          {}, {{.number = map_value_number, .name = {}, .type = field->type, .message = field->message}}};
      diff_message(entry, old_payload, new_payload, depth + 1);
    } else if (field->message != nullptr) {
      diff_message(*field->message, old_payload, new_payload, depth + 1);
    } else if (is_packed(*field, old_field) && !is_one_small_change(old_payload, new_payload)) {
      diff_pieces(
          old_payload, elements_of(old_payload, field->type), elements_of(new_payload, field->type),
          [this](std::string_view old_element, std::string_view new_element) { diff_bytes(old_element, new_element); });
    } else if (old_payload.size() == new_payload.size()) {
      diff_in_place(old_payload, new_payload);
    } else {
      diff_bytes(old_payload, new_payload);
    }
  }

  /// For bytes that hold an array, such as a tile map.
  void diff_in_place(std::string_view before, std::string_view after) {
    constexpr std::size_t chunk_size = 8;
    for (std::size_t start = 0; start < before.size(); start += chunk_size)
      diff_bytes(before.substr(start, chunk_size), after.substr(start, chunk_size));
  }

  Splices splices_;
  const char* kept_until_;
};

}  // namespace

Splices diff_blob(const Blob& blob, std::string_view before, std::string_view after) {
  SpliceFinder finder(before);
  finder.diff_message(*blob.parent, before, after, 0);
  return finder.take();
}

bool apply_splices(std::span<const std::uint32_t> counts, std::string_view inserted, std::string& bytes) {
  std::string_view rest = bytes;
  std::string spliced;
  spliced.reserve(bytes.size() + inserted.size());
  for (; counts.size() >= 3; counts = counts.subspan(3)) {
    const std::size_t passed = std::size_t{counts[0]} + counts[1];
    if (passed > rest.size() || counts[2] > inserted.size()) return false;
    spliced.append(rest.substr(0, counts[0])).append(inserted.substr(0, counts[2]));
    rest.remove_prefix(passed);
    inserted.remove_prefix(counts[2]);
  }
  if (!counts.empty() || !inserted.empty()) return false;
  bytes = std::move(spliced.append(rest));
  return true;
}

std::vector<ListEdit> diff_list(const Blob& blob, std::string_view before, std::string_view after) {
  const FieldType& list = *blob.parent->find(blob.numbers.front());
  const auto items_of = [&list](std::string_view bytes) {
    Slices items;
    each_field(bytes, [&](const WireField& wire) {
      is_packed(list, wire) ? split_packed(wire.payload, list.type, items) : items.push_back(wire.bytes);
      return true;
    });
    return items;
  };
  std::vector<ListEdit> edits;
  for (const Hunk& hunk : diff_sequences(items_of(before), items_of(after))) {
    const std::size_t set = std::min(hunk.old_count, hunk.new_count);
    if (set != 0) edits.push_back({ListEdit::Kind::Set, hunk.new_first, set});
    if (hunk.new_count > set) edits.push_back({ListEdit::Kind::Insert, hunk.new_first + set, hunk.new_count - set});
    if (hunk.old_count > set) edits.push_back({ListEdit::Kind::Erase, hunk.new_first + set, hunk.old_count - set});
  }
  return edits;
}

}  // namespace mayfly::detail
