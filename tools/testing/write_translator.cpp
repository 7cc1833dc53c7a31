#include "write_translator.h"

#include <algorithm>
#include <utility>

#include "capture/capture_error.h"

namespace mayfly::detail {
namespace {

template <class Leaf, class IsSame>
std::optional<std::uint32_t> index_in(const std::vector<Leaf>& leaves, IsSame is_same) {
  const auto found = std::ranges::find_if(leaves, is_same);
  return found != leaves.end() ? std::optional(static_cast<std::uint32_t>(found - leaves.begin())) : std::nullopt;
}

}  // namespace

WriteTranslator::WriteTranslator(const SchemaModel& recorded, const SchemaModel& present)
    : is_same_(recorded.descriptors() == present.descriptors()) {
  for (const ComponentType& old_type : recorded.components()) {
    const ComponentType* type = present.find_component(old_type.id);
    if (type == nullptr) continue;
    Leaves& leaves = components_[type->id];
    for (const Column& old : old_type.columns) {
      const auto index = leaves.columns.emplace_back(
          index_in(type->columns, [&](const Column& column) { return column.path == old.path; }));
      if (index && type->columns[*index].precision != old.precision) {
        throw CaptureError(
            ErrorCode::SchemaMismatch,
            "a field of " + type->name + " has another precision than in the capture, so no run would match it");
      }
    }
    for (const Blob& old : old_type.blobs) {
      leaves.blobs.push_back(index_in(type->blobs, [&](const Blob& blob) {
        return blob.parent_path == old.parent_path &&
               std::ranges::find_first_of(blob.numbers, old.numbers) != blob.numbers.end();
      }));
    }
  }
}

std::string WriteTranslator::translate(const std::string& frame) const {
  wire::PeerFrame message;
  if (is_same_ || !message.ParseFromString(frame)) return frame;
  auto& writes = *message.mutable_writes();
  const auto is_unknown = [this](const wire::Write& write) { return !components_.contains(write.component()); };
  writes.erase(std::remove_if(writes.begin(), writes.end(), is_unknown), writes.end());
  for (wire::Write& write : writes) translate(components_.at(write.component()), write);
  return message.SerializeAsString();
}

void WriteTranslator::translate(const Leaves& leaves, wire::Write& write) {
  // Maps, because a Write's indexes must be in ascending order.
  std::map<std::uint32_t, std::int64_t> columns;
  std::map<std::uint32_t, wire::BlobChange> blobs;
  for (int index = 0; index < std::min(write.columns_size(), write.values_size()); ++index) {
    const std::uint32_t old = write.columns(index);
    if (old < leaves.columns.size() && leaves.columns[old]) columns[*leaves.columns[old]] = write.values(index);
  }
  for (const wire::BlobChange& change : write.blob_changes()) {
    if (change.blob() < leaves.blobs.size() && leaves.blobs[change.blob()])
      blobs[*leaves.blobs[change.blob()]] = change;
  }
  write.clear_columns();
  write.clear_values();
  write.clear_blob_changes();
  for (const auto& [column, value] : columns) {
    write.add_columns(column);
    write.add_values(value);
  }
  for (const auto& [blob, change] : blobs) (*write.add_blob_changes() = change).set_blob(blob);
}

}  // namespace mayfly::detail
