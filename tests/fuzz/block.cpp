// A chain of packed blocks. Whatever decodes must also survive being encoded again.

#include "protocol/block.h"

#include "fuzz/fuzz.h"

namespace mayfly::fuzz {
namespace {

using detail::Table;

/// The first byte of an input picks the number of columns, and which places are vacant.
struct Tables {
  explicit Tables(std::uint8_t shape) : type{.columns = std::vector<detail::Column>(shape % 8)} {
    for (std::uint32_t place = 0; place < 150; ++place) {
      if (shape < 128 || place % 7 != 3) first.occupy(place, {.entity = place + 1});
    }
  }

  detail::ComponentType type;
  Table first{type};
};

/// Returns the block that takes `table` to the values of `goal`.
std::string advance(Table& table, Table& goal) {
  Table before = table;
  std::vector<detail::WrittenRow> rows;
  for (std::uint32_t place = 0; place < table.place_count(); ++place) {
    if (std::ranges::equal(table.columns(place), goal.columns(place))) continue;
    std::ranges::copy(goal.columns(place), table.columns(place).begin());
    rows.push_back({place, static_cast<std::uint32_t>(place * table.stride())});
  }
  detail::BlockEncoder encoder;
  encoder.encode(table, rows, before.cells());
  detail::ByteWriter out;
  encoder.write_all(out);
  return std::string(out.view());
}

}  // namespace

std::vector<std::string> examples() {
  std::vector<std::string> made;
  for (const std::uint8_t shape : {1, 3, 7}) {
    Tables tables(shape);
    Table goal = tables.first;
    std::string& input = made.emplace_back(1, static_cast<char>(shape));
    for (const int shift : {0, 0, 50}) {
      for (std::uint32_t place = 0; place < 150; place += shape)
        goal.columns(place)[place % shape] += std::int64_t{place} << shift;
      input += advance(tables.first, goal) + std::string(separator);
    }
  }
  return made;
}

void try_input(std::string_view input) {
  Tables tables(take_byte(input));
  Table sender = tables.first;
  Table receiver = tables.first;
  detail::BlockDecoder decoder;
  const auto only_rows_that_are_there = [&](const detail::RowBatch& batch) {
    for (const std::uint32_t place : batch.places) require(sender.occupied(place), "a block changes no vacant place");
    return true;
  };
  for (const std::string_view block : parts_of(input)) {
    // A copy of its own, so that reading past its end is caught.
    const std::vector<char> bytes(block.begin(), block.end());
    if (!decoder.decode(tables.first, {bytes.data(), bytes.size()}, only_rows_that_are_there)) return;
    require(decoder.decode(receiver, advance(sender, tables.first), only_rows_that_are_there), "our own block decodes");
    for (std::uint32_t place = 0; place < receiver.place_count(); ++place) {
      require(std::ranges::equal(receiver.columns(place), tables.first.columns(place)), "values arrive exactly");
    }
  }
}

}  // namespace mayfly::fuzz
