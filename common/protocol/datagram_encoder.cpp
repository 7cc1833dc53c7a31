#include <algorithm>
#include <array>

#include "base/zigzag.h"
#include "blob_change.h"
#include "datagram.h"
#include "row_batch.h"

namespace mayfly::detail {
namespace {

// In a datagram of one row: the most that everything but the values takes, and the most that a column takes.
constexpr std::size_t max_row_overhead = 64;
constexpr std::size_t max_column_size = 14;

}  // namespace

std::optional<std::size_t> size_in_datagram(RowView row) {
  std::size_t size = 0;
  for (const std::string& blob : row.blobs) size += ByteWriter::size_of(blob.size()) + blob.size();
  if (max_row_overhead + max_column_size * row.columns.size() + size > max_datagram_bytes) return std::nullopt;
  for (const std::int64_t column : row.columns) size += ByteWriter::size_of(zigzag(column));
  return 1 + size;
}

bool always_fits_in_datagram(const ComponentType& type) {
  return type.blobs.empty() && max_row_overhead + max_column_size * type.columns.size() <= max_datagram_bytes;
}

void DatagramEncoder::begin(std::uint64_t tick, std::uint32_t old_age, const Send& send) {
  tick_ = tick;
  old_age_ = old_age;
  send_ = &send;
}

std::size_t DatagramEncoder::add(Table& table, std::span<const DatagramRow> rows,
                                 const RecentMovement::Table* movement) {
  std::size_t total = 0;
  for (std::size_t count = RowBatch::capacity; !rows.empty();) {
    count = std::min(count, rows.size());
    if (out_.empty()) out_.varint(tick_);
    const std::size_t start = out_.size();
    write_batch(table, rows.first(count), movement);
    const std::size_t size = out_.size() - start;
    if (out_.size() <= max_datagram_bytes) {
      total += size;
      rows = rows.subspan(count);
      count = RowBatch::capacity;
      continue;
    }
    out_.truncate(start);
    const bool is_first = start == ByteWriter::size_of(tick_);
    count = std::max<std::size_t>(count * (max_datagram_bytes - start) / size, is_first ? 1 : 0);
    if (count != 0) continue;
    // Packets of equal size can be sent in one system call, so pad a nearly full one.
    static constexpr std::array<char, 32> padding{};
    if (max_datagram_bytes - start <= padding.size()) out_.bytes({padding.data(), max_datagram_bytes - start});
    finish();
    count = RowBatch::capacity;
  }
  return total;
}

void DatagramEncoder::finish() {
  if (!out_.empty()) (*send_)(out_.view());
  out_.clear();
}

void DatagramEncoder::write_batch(Table& table, std::span<const DatagramRow> rows,
                                  const RecentMovement::Table* movement) {
  const std::size_t count = rows.size();
  out_.varint(table.type().id);
  out_.varint(count);
  out_.varint(rows.front().place);
  Group numbers;
  fill_group(numbers, count, [rows, next = rows.front().place](std::size_t row) mutable {
    return rows[row].place - std::exchange(next, rows[row].place + 1);
  });
  write_group(numbers, count, out_);
  write_fences(rows);

  out_.varint(movement != nullptr ? tick_ - movement->window_start() : 0);
  if (movement != nullptr) {
    fill_group(numbers, count, [&](std::size_t row) { return movement->extra_age(rows[row].server_place); });
    write_group(numbers, count, out_);
  }
  write_columns(table, rows, movement);
  if (table.type().blobs.empty()) return;
  std::string buffer;
  for (const DatagramRow& row : rows) {
    const Blob* type = table.type().blobs.data();
    for (const std::string& blob : table.blobs(row.server_place)) {
      const std::string_view bytes = to_wire(*type++, blob, buffer);
      out_.varint(bytes.size());
      out_.bytes(bytes);
    }
  }
}

void DatagramEncoder::write_fences(std::span<const DatagramRow> rows) {
  std::uint32_t shared_age = 0;
  std::uint32_t youngest_old_age = UINT32_MAX;
  for (const DatagramRow& row : rows) {
    shared_age = std::max(shared_age, row.fence_age);
    youngest_old_age = std::min(youngest_old_age, row.fence_age >= old_age_ ? row.fence_age : UINT32_MAX);
  }
  shared_age = std::min({shared_age, youngest_old_age, 2 * old_age_});
  out_.varint(shared_age);
  Group later;
  fill_group(later, rows.size(),
             [&](std::size_t row) { return shared_age - std::min(shared_age, rows[row].fence_age); });
  write_group(later, rows.size(), out_);
}

void DatagramEncoder::write_columns(Table& table, std::span<const DatagramRow> rows,
                                    const RecentMovement::Table* movement) {
  Group numbers;
  Group bounds;
  std::size_t next_column = 0;
  for (std::size_t column = 0; column < table.column_count(); ++column) {
    if (movement != nullptr) {
      if (!movement->has_moved(column)) continue;
      fill_group(bounds, rows.size(), [&](std::size_t row) { return movement->bound(rows[row].server_place, column); });
    }
    fill_group(numbers, rows.size(), [rows, cells = table.cells() + column, stride = table.stride()](std::size_t row) {
      return cells[rows[row].server_place * stride];
    });
    const std::size_t start = out_.size();
    out_.varint(column - next_column + 1);
    const std::size_t group_start = out_.size();
    write_low_bits(numbers, movement != nullptr ? bounds : numbers, rows.size(), out_);
    if (out_.view()[group_start] == 0) {
      out_.truncate(start);
    } else {
      next_column = column + 1;
    }
  }
  out_.varint(0);
}

}  // namespace mayfly::detail
