#include "blob_binding.h"

#include <utility>
#include "fields.h"
#include "map_patch.h"
#include "message_type.h"
#include "placement.h"
#include "rounded_floats.h"

namespace mayfly::detail {

BlobBinding::BlobBinding(const Blob& blob, const MessageTable& table) : blob_(&blob), table_(&table) {
  for (const std::uint32_t number : blob.numbers) {
    const FieldType& expected = *blob.parent->find(number);
    const std::optional<FieldTable> field = place_field(table, blob.parent_path, number);
    if (field && field->shape == expected.shape && field->type == expected.type) fields_.push_back(*field);
  }
}

bool BlobBinding::encode(const void* value, std::string& bytes) const {
  bytes.clear();
  if (!encode_fields(fields_, value, depth(), bytes)) return false;
  if (!blob_->is_rounded) return true;
  // Encoding again leaves out the floats that have been rounded to 0.
  round_floats(scope_of(*blob_), bytes);
  return rewrite(std::exchange(bytes, {}), bytes);
}

std::string BlobBinding::encode(const void* value) const {
  std::string bytes;
  return encode(value, bytes) ? bytes : std::string();
}

BlobBinding::Comparison BlobBinding::compare(const void* value, std::string_view base, std::string& bytes) const {
  if (!encode(value, bytes)) return Comparison::TooDeep;
  if (bytes == base) return Comparison::Same;
  if (base.empty()) return Comparison::Changed;
  if (blob_->is_map) return compare_map(base, bytes);

  // The base may differ only in fields that this struct cannot hold. Append to `bytes` to avoid a second buffer.
  const std::size_t size = bytes.size();
  const bool same = rewrite(base, bytes) && bytes.compare(0, size, bytes, size) == 0;
  bytes.resize(size);
  return same ? Comparison::Same : Comparison::Changed;
}

// Patches only the changed keys into the base, so that the other entries keep the fields that the struct lacks.
BlobBinding::Comparison BlobBinding::compare_map(std::string_view base, std::string& bytes) const {
  std::string known;
  if (!rewrite(base, known)) return Comparison::Changed;
  std::string set;
  std::string erased;
  diff_map(*blob_, known, bytes, set, erased);
  if (set.empty() && erased.empty()) return Comparison::Same;
  if (known != base) {
    std::string patched(base);
    if (patch_map(*blob_, patched, set, erased)) bytes = patched;
  }
  return Comparison::Changed;
}

bool BlobBinding::rewrite(std::string_view base, std::string& out) const {
  auto use = [&](void* scratch) {
    return decode_fields(fields_, base, depth(), scratch, Unknown::Keep) &&
           encode_fields(fields_, scratch, depth(), out);
  };
  return table_->with_scratch(
      *table_, [](void* context, void* scratch) { return (*static_cast<decltype(use)*>(context))(scratch); }, &use);
}

bool BlobBinding::load(std::string_view bytes, void* value) const {
  reset_field(fields_.front(), value);
  return decode_fields(fields_, bytes, depth(), value, Unknown::Keep);
}

}  // namespace mayfly::detail
