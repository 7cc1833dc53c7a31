#include "convert.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "../records.h"
#include "base/zigzag.h"
#include "bit_reader.h"
#include "protocol/block.h"
#include "schema/wire.h"

namespace mayfly::detail::format_1 {
namespace {

/// The width of an order or a shift.
constexpr unsigned order_bits = 6;
/// No schema has more.
constexpr std::uint64_t max_columns = 1U << 17U;

struct ColumnCode {
  std::uint64_t skipped;
  bool is_predicted;
  unsigned shift;
  unsigned order;
};

// The old block is a header, and then for each row the count of places skipped and one number for each coded column.
bool convert_block(std::string_view block, std::string& converted) {
  BitReader bits(block);
  const std::uint64_t row_count = bits.read_number(0);
  const auto gap_order = static_cast<unsigned>(bits.read(order_bits));
  const std::uint64_t code_count = bits.read_number(0);
  if (code_count > max_columns) return false;
  std::vector<ColumnCode> codes;
  while (codes.size() < code_count && bits.ok()) {
    codes.push_back({bits.read_number(0), bits.read(1) != 0, static_cast<unsigned>(bits.read(order_bits)),
                     static_cast<unsigned>(bits.read(order_bits))});
    if (codes.back().skipped > max_columns) return false;
  }

  ByteWriter out;
  out.varint(row_count);
  // The gaps, and then each code's numbers.
  std::vector<Group> groups;
  for (std::uint64_t left = row_count; left != 0 && bits.ok();) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(left, RowBatch::capacity));
    left -= count;
    groups.assign(1 + codes.size(), {});
    for (std::size_t row = 0; row < count; ++row) {
      groups[0][row] = static_cast<std::int64_t>(bits.read_number(gap_order));
      for (std::size_t code = 0; code < codes.size(); ++code)
        groups[1 + code][row] = unzigzag(bits.read_number(codes[code].order)) << codes[code].shift;
    }
    write_group(groups[0], count, out);
    for (std::size_t code = 0; code < codes.size(); ++code) {
      out.varint(column_tag(codes[code].skipped, codes[code].is_predicted));
      write_group(groups[1 + code], count, out);
    }
    out.varint(0);
  }
  converted = out.view();
  return bits.at_end();
}

/// `path` holds the field numbers that lead from `message` to a block.
bool convert_message(std::string_view message, std::span<const int> path, std::string& converted) {
  if (path.empty()) return message.empty() || convert_block(message, converted);
  return each_field(message, [&](const WireField& field) {
    if (!field.holds(static_cast<std::uint32_t>(path.front()), ValueType::Bytes)) {
      converted += field.bytes;
      return true;
    }
    std::string inner;
    if (!convert_message(field.payload, path.subspan(1), inner)) return false;
    append_field(converted, path.front(), inner);
    return true;
  });
}

}  // namespace

std::optional<std::string> convert_record(std::string_view record) {
  constexpr int components = wire::Tick::kComponentsFieldNumber;
  constexpr int block = wire::ComponentChanges::kBlockFieldNumber;
  constexpr std::array<int, 4> in_server_tick{capture::Record::kServerTickFieldNumber,
                                              capture::ServerTick::kWorldFieldNumber, components, block};
  constexpr std::array<int, 4> in_received{capture::Record::kReceivedFieldNumber, capture::Received::kTickFieldNumber,
                                           components, block};
  std::string half_converted;
  std::string converted;
  if (!convert_message(record, in_server_tick, half_converted) ||
      !convert_message(half_converted, in_received, converted))
    return std::nullopt;
  return converted;
}

}  // namespace mayfly::detail::format_1
