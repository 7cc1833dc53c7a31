#include "datagram.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <utility>

#include "bits.h"

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

/// The maximum size of the tick, a section's header and terminator, and a row's place and fence.
constexpr std::size_t max_row_overhead = 40;
/// A fence fewer ticks old than this is sent with its row. The client has almost certainly passed older fences, so a
/// section's rows share one.
constexpr std::uint64_t max_explicit_fence_age = 64;

std::uint8_t* put(std::uint64_t number, std::uint8_t* out) {
  return CodedOutputStream::WriteVarint64ToArray(number, out);
}

std::uint8_t* put(RowView row, std::uint8_t* out) {
  for (const std::int64_t column : row.columns) out = put(zigzag(column), out);
  for (const std::string& blob : row.blobs) out = std::ranges::copy(blob, put(blob.size(), out)).out;
  return out;
}

class DatagramReader {
 public:
  explicit DatagramReader(std::string_view datagram)
      : datagram_(datagram),
        stream_(reinterpret_cast<const std::uint8_t*>(datagram.data()), static_cast<int>(datagram.size())) {}

  /// Returns 0 after any failure.
  std::uint64_t number() {
    std::uint64_t read = 0;
    has_failed_ = has_failed_ || !stream_.ReadVarint64(&read);
    return has_failed_ ? 0 : read;
  }

  /// Returns an empty view after any failure.
  std::string_view blob() {
    const std::uint64_t size = number();
    const auto start = static_cast<std::size_t>(stream_.CurrentPosition());
    has_failed_ = has_failed_ || size > max_datagram_bytes || !stream_.Skip(static_cast<int>(size));
    return has_failed_ ? std::string_view() : datagram_.substr(start, size);
  }

  [[nodiscard]] bool is_at_end() const { return stream_.BytesUntilLimit() == 0; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  std::string_view datagram_;
  CodedInputStream stream_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<std::size_t> size_in_datagram(RowView row) {
  // The place, and perhaps the fence.
  std::size_t size = 2;
  for (const std::int64_t column : row.columns) size += CodedOutputStream::VarintSize64(zigzag(column));
  for (const std::string& blob : row.blobs) size += CodedOutputStream::VarintSize64(blob.size()) + blob.size();
  return size + max_row_overhead <= max_datagram_bytes ? std::optional(size) : std::nullopt;
}

std::size_t DatagramEncoder::add(std::uint32_t component, std::span<const DatagramRow> rows) {
  std::uint64_t shared_age = tick_;
  for (const DatagramRow& row : rows) {
    if (tick_ - row.fence >= max_explicit_fence_age) shared_age = std::min(shared_age, tick_ - row.fence);
  }
  std::size_t total = 0;
  std::uint8_t* const start = bytes_.data();
  for (auto row = rows.begin(); row != rows.end();) {
    const std::size_t size_before = size_;
    std::uint8_t* out = put(shared_age, put(component, size_ == 0 ? put(tick_, start) : start + size_));
    for (std::uint32_t next_place = 0; row != rows.end(); next_place = row++->place + 1) {
      const bool is_young = tick_ - row->fence < max_explicit_fence_age;
      out = put(std::uint64_t{row->place - next_place} * 2 + (is_young ? 2 : 1), out);
      out = put(row->values, is_young ? put(tick_ - row->fence, out) : out);
      if (out >= start + max_datagram_bytes) break;
      size_ = static_cast<std::size_t>(out - start);
    }
    if (size_ != size_before) bytes_.at(size_++) = 0;
    total += size_ - size_before;
    // Packets of equal size can be sent in one batch, so pad a nearly full one.
    constexpr std::size_t max_padding = 32;
    if (row != rows.end()) send(size_ + max_padding >= max_datagram_bytes ? max_datagram_bytes : size_);
  }
  return total;
}

void DatagramEncoder::send(std::size_t size) {
  std::fill(bytes_.data() + size_, bytes_.data() + size, 0);
  if (size_ != 0) send_({reinterpret_cast<const char*>(bytes_.data()), size});
  size_ = 0;
}

std::uint64_t tick_of_datagram(std::string_view datagram) { return DatagramReader(datagram).number(); }

bool DatagramDecoder::decode(std::string_view datagram, const SchemaModel& model, const OnRow& on_row) {
  DatagramReader reader(datagram);
  const std::uint64_t tick = reader.number();
  const auto read_section = [&](const ComponentType& type) {
    columns_.resize(type.columns.size());
    blobs_.resize(type.blobs.size());
    const std::uint64_t shared_age = reader.number();
    std::uint64_t next_place = 0;
    for (std::uint64_t code = reader.number(); code != 0; code = reader.number()) {
      const std::uint64_t place = next_place + (code - 1) / 2;
      const std::uint64_t age = code % 2 == 0 ? reader.number() : shared_age;
      for (std::int64_t& column : columns_) column = unzigzag(reader.number());
      for (std::string_view& blob : blobs_) blob = reader.blob();
      if (reader.has_failed() || place >= Table::max_places || age > tick) return false;
      on_row({{type.index, static_cast<std::uint32_t>(place)}, tick - age, columns_, blobs_});
      next_place = place + 1;
    }
    return !reader.has_failed();
  };

  while (tick != 0 && !reader.is_at_end()) {
    const std::uint64_t id = reader.number();
    if (id == 0) return !reader.has_failed();
    const ComponentType* type = id <= UINT32_MAX ? model.find_component(static_cast<std::uint32_t>(id)) : nullptr;
    if (type == nullptr || !type->is_latest || !read_section(*type)) return false;
  }
  return tick != 0;
}

}  // namespace mayfly::detail
