#include "datagram.h"
#include "row_batch.h"
#include "schema/rounded_floats.h"

namespace mayfly::detail {

std::uint64_t tick_of_datagram(std::string_view datagram) { return ByteReader(datagram).varint(); }

bool DatagramDecoder::decode(std::string_view datagram, const SchemaModel& model, const OnRow& on_row) {
  ByteReader in(datagram);
  const std::uint64_t tick = in.varint();
  while (tick != 0 && !in.at_end()) {
    const std::uint64_t id = in.varint();
    if (id == 0) return in.ok();
    const ComponentType* type = id <= UINT32_MAX ? model.find_component(static_cast<std::uint32_t>(id)) : nullptr;
    if (type == nullptr || !type->is_latest || !read_batch(in, *type, tick, on_row)) return false;
  }
  return tick != 0;
}

std::span<const std::int64_t> DatagramDecoder::columns_of(const Row& row, std::span<const std::int64_t> base) {
  is_whole_ ? columns_.assign(base.size(), 0) : columns_.assign(base.begin(), base.end());
  for (const auto& [column, bits] : std::span(coded_).first(coded_count_))
    columns_[column] = bits.number(row.index, columns_[column]);
  return columns_;
}

bool DatagramDecoder::read_batch(ByteReader& in, const ComponentType& type, std::uint64_t tick, const OnRow& on_row) {
  const std::uint64_t count = in.varint();
  std::uint64_t place = in.varint();
  Group gaps;
  if (count == 0 || count > RowBatch::capacity || place >= Table::max_places || !read_group(in, count, gaps))
    return false;
  const std::uint64_t shared_age = in.varint();
  Group later_fences;
  if (shared_age > tick || !read_group(in, count, later_fences)) return false;
  const std::uint64_t window = in.varint();
  is_whole_ = window == 0;
  Group extra_ages{};
  if (window > tick || (!is_whole_ && !read_group(in, count, extra_ages)) || !read_values(in, type, count))
    return false;

  for (std::size_t row = 0; row < count; ++row, ++place) {
    const auto gap = static_cast<std::uint64_t>(gaps[row]);
    const auto later = static_cast<std::uint64_t>(later_fences[row]);
    const auto extra_age = static_cast<std::uint64_t>(extra_ages[row]);
    if (gap >= Table::max_places - place || later > shared_age || extra_age > tick - window) return false;
    place += gap;
    on_row({{type.index, static_cast<std::uint32_t>(place)},
            tick - shared_age + later,
            is_whole_ ? 0 : tick - window - extra_age,
            row});
  }
  return true;
}

bool DatagramDecoder::read_values(ByteReader& in, const ComponentType& type, std::size_t count) {
  coded_count_ = 0;
  std::size_t column = 0;
  for (std::uint64_t tag = in.varint(); tag != 0; tag = in.varint(), ++column) {
    if (tag > type.columns.size() - column) return false;
    if (coded_count_ == coded_.size()) coded_.emplace_back();
    CodedColumn& coded = coded_[coded_count_++];
    coded.column = column += tag - 1;
    if (!coded.bits.read(in, count)) return false;
  }
  blob_count_ = type.blobs.size();
  for (std::size_t index = 0; index < count * blob_count_ && in.ok(); ++index) {
    if (index == blobs_.size()) blobs_.emplace_back();
    blobs_[index] = in.bytes(in.varint());
    if (!expand_floats(scope_of(type.blobs[index % blob_count_]), blobs_[index])) return false;
  }
  return in.ok();
}

}  // namespace mayfly::detail
