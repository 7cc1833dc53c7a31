#include "datagram.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <utility>

#include "bits.h"

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

/// The tick, a section's header and end, and a row's place and fence, each at its longest.
constexpr std::size_t max_row_overhead = 40;
/// A fence that is fewer ticks old than this is given with its row. Older ones are as good as passed, and share one.
constexpr std::uint64_t young_fence_age = 64;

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
      : stream_(reinterpret_cast<const std::uint8_t*>(datagram.data()), static_cast<int>(datagram.size())) {}

  /// 0 once it has failed.
  std::uint64_t number() {
    std::uint64_t read = 0;
    has_failed_ = has_failed_ || !stream_.ReadVarint64(&read);
    return has_failed_ ? 0 : read;
  }

  /// With a null `rows` the values are skipped.
  void read_row(const ComponentType& type, wire::Rows* rows) {
    for (std::size_t column = 0; column < type.columns.size() && !has_failed_; ++column) {
      const std::int64_t value = unzigzag(number());
      if (rows != nullptr) rows->add_columns(value);
    }
    for (std::size_t blob = 0; blob < type.blobs.size() && !has_failed_; ++blob) {
      const std::uint64_t size = number();
      has_failed_ = has_failed_ || size > max_datagram_bytes || !stream_.ReadString(&blob_, static_cast<int>(size));
      if (rows == nullptr || has_failed_) continue;
      rows->add_blob_sizes(static_cast<std::uint32_t>(size) + 1);
      rows->mutable_blobs()->append(blob_);
    }
  }

  [[nodiscard]] bool is_at_end() const { return stream_.BytesUntilLimit() == 0; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  CodedInputStream stream_;
  std::string blob_;
  bool has_failed_ = false;
};

bool read_section(DatagramReader& reader, const ComponentType& type, const WantsRow& wants, wire::Tick& tick) {
  const std::uint64_t shared_age = reader.number();
  wire::Rows* rows = nullptr;
  std::uint64_t next_place = 0;
  std::uint64_t last_wanted = 0;
  for (std::uint64_t code = reader.number(); code != 0; code = reader.number()) {
    const std::uint64_t place = next_place + (code - 1) / 2;
    const std::uint64_t age = code % 2 == 0 ? reader.number() : shared_age;
    if (place >= Table::max_places || age > tick.number()) return false;
    next_place = place + 1;
    const bool is_wanted = wants({type.index, static_cast<std::uint32_t>(place)}, tick.number() - age);
    if (is_wanted && rows == nullptr) {
      wire::ComponentChanges& changes = *tick.add_components();
      changes.set_component(type.id);
      rows = changes.add_refreshed();
    }
    if (is_wanted) rows->add_places(static_cast<std::int64_t>(place - std::exchange(last_wanted, place)));
    reader.read_row(type, is_wanted ? rows : nullptr);
  }
  return !reader.has_failed();
}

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
    if (tick_ - row.fence >= young_fence_age) shared_age = std::min(shared_age, tick_ - row.fence);
  }
  std::size_t total = 0;
  std::uint8_t* const start = bytes_.data();
  for (auto row = rows.begin(); row != rows.end();) {
    const std::size_t size_before = size_;
    std::uint8_t* out = put(shared_age, put(component, size_ == 0 ? put(tick_, start) : start + size_));
    for (std::uint32_t next_place = 0; row != rows.end(); next_place = row++->place + 1) {
      const bool is_young = tick_ - row->fence < young_fence_age;
      out = put(std::uint64_t{row->place - next_place} * 2 + (is_young ? 2 : 1), out);
      out = put(row->values, is_young ? put(tick_ - row->fence, out) : out);
      if (out >= start + max_datagram_bytes) break;
      size_ = static_cast<std::size_t>(out - start);
    }
    if (size_ != size_before) bytes_.at(size_++) = 0;
    total += size_ - size_before;
    // Packets of one size can be sent together, so one that is nearly full is padded.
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

bool decode_datagram(std::string_view datagram, const SchemaModel& model, const WantsRow& wants, wire::Tick& tick) {
  DatagramReader reader(datagram);
  tick.Clear();
  tick.set_number(reader.number());
  tick.set_from_datagram(true);
  while (tick.number() != 0 && !reader.is_at_end()) {
    const std::uint64_t id = reader.number();
    if (id == 0) return !reader.has_failed();
    const ComponentType* type = id <= UINT32_MAX ? model.find_component(static_cast<std::uint32_t>(id)) : nullptr;
    if (type == nullptr || !type->is_latest || !read_section(reader, *type, wants, tick)) return false;
  }
  return tick.number() != 0;
}

}  // namespace mayfly::detail
