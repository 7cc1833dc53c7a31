#include "binding.h"

#include <algorithm>
#include <map>

#include "base/unrolled.h"
#include "fields.h"
#include "mayfly/core/compiler.h"
#include "placement.h"
#include "plain_carriers.h"
#include "row_codec.h"
#include "scalar.h"

namespace mayfly::detail {
namespace {

/// Fewer values are converted one at a time.
constexpr std::size_t least_vector_batch = 12;

/// Keyed by offset, which only the cases of a oneof share.
void collect_leaves(const MessageTable& table, std::size_t offset, std::map<std::size_t, FieldTable>& leaves) {
  for (FieldTable field : table.fields) {
    field.offset += offset;
    if (field.shape == Shape::Plain && field.type == ValueType::Message) {
      collect_leaves(field.message(), field.offset, leaves);
    } else {
      leaves.emplace(field.offset, field);
    }
  }
}

}  // namespace

std::vector<std::size_t> leaf_offsets(const MessageTable& table) {
  std::map<std::size_t, FieldTable> leaves;
  collect_leaves(table, 0, leaves);
  std::vector<std::size_t> offsets;
  offsets.reserve(leaves.size());
  for (const auto& [offset, field] : leaves) offsets.push_back(offset);
  return offsets;
}

Binding::ColumnBinding::ColumnBinding(const Column& column, const MessageTable& table) {
  const std::span path(column.path);
  const std::optional<FieldTable> field = place_field(table, path.first(path.size() - 1), path.back());
  if (!field || field->shape != Shape::Plain || field->type != column.type) return;

  member = field->member;
  offset = field->offset;
  if (column.precision != 0) {
    kind = column.type == ValueType::Float ? Kind::QuantisedFloat : Kind::QuantisedDouble;
    quantiser = Quantiser(column);
    return;
  }
  switch (storage_of(column.type)) {
    case Storage::Bool:
      kind = Kind::Bool;
      break;
    case Storage::Signed32:
      kind = Kind::Signed32;
      break;
    case Storage::Unsigned32:
      kind = Kind::Unsigned32;
      break;
    case Storage::Bits64:
      kind = Kind::Bits64;
      break;
  }
}

MAYFLY_ALWAYS_INLINE inline std::int64_t Binding::ColumnBinding::read(const void* value) const {
  const void* address = at_offset(value, offset);
  switch (kind) {
    case Kind::Bool:
      return load_scalar(Storage::Bool, address);
    case Kind::Signed32:
      return load_scalar(Storage::Signed32, address);
    case Kind::Unsigned32:
      return load_scalar(Storage::Unsigned32, address);
    case Kind::Bits64:
      return load_scalar(Storage::Bits64, address);
    default:
      return quantiser.quantise(kind == Kind::QuantisedFloat ? read_as<float>(address) : read_as<double>(address));
  }
}

MAYFLY_ALWAYS_INLINE inline void Binding::ColumnBinding::write(std::int64_t column, void* value) const {
  void* address = at_offset(value, offset);
  switch (kind) {
    case Kind::Bool:
      return store_scalar(Storage::Bool, address, column);
    case Kind::Signed32:
    case Kind::Unsigned32:
      return store_scalar(Storage::Unsigned32, address, column);
    case Kind::Bits64:
      return store_scalar(Storage::Bits64, address, column);
    case Kind::QuantisedFloat:
      return write_as(address, quantiser.dequantise<float>(column));
    case Kind::QuantisedDouble:
      return write_as(address, quantiser.dequantise<double>(column));
    case Kind::Missing:
      return;
  }
}

template <class Loop>
void Binding::ColumnBinding::specialise(Loop loop) const {
  const auto as = [&]<Kind known>() {
    ColumnBinding copy = *this;
    copy.kind = known;
    loop(copy);
  };
  switch (kind) {
    case Kind::QuantisedDouble:
      return as.template operator()<Kind::QuantisedDouble>();
    case Kind::QuantisedFloat:
      return as.template operator()<Kind::QuantisedFloat>();
    case Kind::Bits64:
      return as.template operator()<Kind::Bits64>();
    case Kind::Unsigned32:
      return as.template operator()<Kind::Unsigned32>();
    default:
      return loop(*this);
  }
}

Binding::Binding(const ComponentType& layout, const MessageTable& table)
    : layout_(&layout), table_(&table), member_count_(table.member_count), leaf_offsets_(leaf_offsets(table)) {
  std::map<std::size_t, FieldTable> leaves;
  collect_leaves(table, 0, leaves);
  for (const Column& column : layout.columns) {
    const ColumnBinding& binding = columns_.emplace_back(column, table);
    if (binding.kind != ColumnBinding::Kind::Missing) leaves.erase(binding.offset);
    if (is_in_plain_carrier(table, column.path))
      carried_columns_.push_back(static_cast<std::uint32_t>(columns_.size() - 1));
  }
  for (const Blob& blob : layout.blobs) {
    const BlobBinding& binding = blobs_.emplace_back(blob, table);
    if (binding.is_bound()) leaves.erase(binding.offset());
    std::vector<std::uint32_t> path = blob.parent_path;
    path.push_back(blob.numbers.front());
    if (!binding.is_bound() && is_in_plain_carrier(table, path))
      carried_blobs_.push_back(static_cast<std::uint32_t>(blobs_.size() - 1));
  }
  for (const auto& leaf : leaves) unshared_.push_back(leaf.second);
}

std::size_t Binding::member_count() const { return member_count_; }

Result<> Binding::compare(const void* value, RowView base, RowChange& change) const {
  change.columns.clear();
  change.blobs.clear();
  // Never shrink, so that a RowChange reused for several components keeps its capacity.
  if (change.values.columns.size() < columns_.size()) change.values.columns.resize(columns_.size());

  std::int64_t* const values = change.values.columns.data();
  std::uint32_t index = 0;
  for (const ColumnBinding& column : columns_) {
    if (column.kind != ColumnBinding::Kind::Missing) {
      values[index] = column.read(value);
      if (values[index] != base.columns[index]) change.columns.push_back(index);
    }
    ++index;
  }
  Result<> compared = blobs_.empty() ? Result<>() : compare_blobs(value, base, change);
  if (has_carried_leaves()) compare_carried_leaves(value, base, change);
  return compared;
}

void Binding::compare_carried_leaves(const void* value, RowView base, RowChange& change) const {
  std::string bytes;
  encode_plain_carriers(*table_, value, bytes);
  Row carried;
  if (!decode_row(*layout_, bytes, carried)) return;
  for (const std::uint32_t index : carried_columns_) {
    change.values.columns[index] = carried.columns[index];
    if (carried.columns[index] != base.columns[index]) change.columns.push_back(index);
  }
  for (const std::uint32_t index : carried_blobs_) {
    change.values.blobs[index] = carried.blobs[index];
    if (carried.blobs[index] != base.blobs[index]) change.blobs.push_back(index);
  }
  std::ranges::sort(change.columns);
  std::ranges::sort(change.blobs);
}

void Binding::load_carried_leaves(RowView row, void* value) const {
  if (has_carried_leaves()) load_plain_carriers(*table_, encode_row(*layout_, row), value);
}

Result<> Binding::compare_blobs(const void* value, RowView base, RowChange& change) const {
  if (change.values.blobs.size() < blobs_.size()) change.values.blobs.resize(blobs_.size());
  bool too_deep = false;
  for (std::uint32_t index = 0; index < blobs_.size(); ++index) {
    if (!blobs_[index].is_bound()) continue;
    const auto comparison = blobs_[index].compare(value, base.blobs[index], change.values.blobs[index]);
    if (comparison == BlobBinding::Comparison::Changed) change.blobs.push_back(index);
    if (comparison == BlobBinding::Comparison::TooDeep) too_deep = true;
  }
  if (too_deep) return too_deep_error();
  return {};
}

bool Binding::load(RowView row, Leaves leaves, void* value, std::uint64_t* changed_members) const {
  for (const std::uint32_t index : leaves.columns) {
    const ColumnBinding& column = columns_[index];
    if (column.kind == ColumnBinding::Kind::Missing) continue;
    column.write(row.columns[index], value);
    changed_members[column.member] = 1;
  }
  bool well_formed = true;
  for (const std::uint32_t index : leaves.blobs) {
    const BlobBinding& blob = blobs_[index];
    if (!blob.is_bound()) continue;
    if (!blob.load(row.blobs[index], value)) well_formed = false;
    changed_members[blob.member()] = 1;
  }
  load_carried_leaves(row, value);
  return well_formed;
}

bool Binding::load_all(RowView row, void* value) const {
  for (const FieldTable& field : unshared_) reset_field(field, value);
  for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].write(row.columns[index], value);
  bool well_formed = true;
  for (std::size_t index = 0; index < blobs_.size(); ++index) {
    if (blobs_[index].is_bound() && !blobs_[index].load(row.blobs[index], value)) well_formed = false;
  }
  load_carried_leaves(row, value);
  return well_formed;
}

MAYFLY_FLATTEN std::optional<std::uint32_t> Binding::load_column(std::uint32_t column, const std::int64_t* cells,
                                                                 std::size_t stride,
                                                                 std::span<const std::uint32_t> places,
                                                                 void* const* values) const {
  if (columns_[column].kind == ColumnBinding::Kind::Missing) return std::nullopt;
  columns_[column].specialise([=, this](const ColumnBinding& binding) {
    const std::size_t count = places.size();
    const auto cell_at = [=](std::size_t row) { return cells[places[row] * stride]; };
    const auto write = [&](std::size_t row) { binding.write(cell_at(row), values[row]); };
    if (binding.kind < ColumnBinding::Kind::QuantisedFloat) return unrolled(count, write);
    if (count >= least_vector_batch) {
      Quantiser::Batch<std::int64_t> steps;
      Quantiser::Batch<double> reals;
      unrolled(count, [&](std::size_t row) { steps[row] = cell_at(row); });
      std::fill(steps.begin() + count, steps.end(), 0);
      const std::size_t offset = binding.offset;
      const bool is_float = binding.kind == ColumnBinding::Kind::QuantisedFloat;
      if (columns_[column].quantiser.dequantise(steps, reals)) {
        return unrolled(count, [&](std::size_t row) {
          void* const address = at_offset(values[row], offset);
          is_float ? write_as(address, static_cast<float>(reals[row])) : write_as(address, reals[row]);
        });
      }
    }
    for (std::size_t row = 0; row < count; ++row) write(row);
  });
  return columns_[column].member;
}

MAYFLY_FLATTEN void Binding::read_column(std::uint32_t column, std::span<const void* const> values,
                                         Quantiser::Batch<std::int64_t>& cells) const {
  columns_[column].specialise([&, values](const ColumnBinding& binding) {
    const auto read = [&](std::size_t row) { cells[row] = binding.read(values[row]); };
    if (binding.kind < ColumnBinding::Kind::QuantisedFloat) return unrolled(values.size(), read);
    if (values.size() >= least_vector_batch) {
      Quantiser::Batch<double> reals;
      unrolled(values.size(), [&](std::size_t row) {
        const void* const address = at_offset(values[row], binding.offset);
        reals[row] =
            binding.kind == ColumnBinding::Kind::QuantisedFloat ? read_as<float>(address) : read_as<double>(address);
      });
      std::fill(reals.begin() + values.size(), reals.end(), 0);
      if (columns_[column].quantiser.quantise(reals, cells)) return;
    }
    for (std::size_t row = 0; row < values.size(); ++row) read(row);
  });
}

void Binding::round(void* value) const {
  for (const ColumnBinding& column : columns_) {
    if (column.kind >= ColumnBinding::Kind::QuantisedFloat) column.write(column.read(value), value);
  }
  for (std::size_t index = 0; index < blobs_.size(); ++index) {
    if (!layout_->blobs[index].is_rounded || !blobs_[index].is_bound()) continue;
    std::string rounded;
    if (blobs_[index].compare(value, {}, rounded) != BlobBinding::Comparison::TooDeep)
      std::ignore = blobs_[index].load(rounded, value);
  }
}

bool Binding::touches_map(Leaves leaves) const {
  return std::ranges::any_of(
      leaves.blobs, [&](std::uint32_t index) { return blobs_[index].is_bound() && blobs_[index].is_direct_map(); });
}

}  // namespace mayfly::detail
