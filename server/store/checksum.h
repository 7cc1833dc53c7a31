#pragma once

#include <zlib.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace mayfly::detail {

inline std::array<Bytef, sizeof(std::uint64_t)> little_endian(std::uint64_t number) {
  std::array<Bytef, sizeof number> bytes{};
  for (std::size_t byte = 0; byte < sizeof number; ++byte) bytes[byte] = static_cast<Bytef>(number >> (8 * byte));
  return bytes;
}

/// A CRC-32 for one row. SQLite detects corruption of its own structures, but not of the values in them.
inline std::uint64_t checksum_of(std::initializer_list<std::uint64_t> numbers, std::string_view bytes = "") {
  uLong sum = 0;
  for (const std::uint64_t number : numbers) sum = crc32_z(sum, little_endian(number).data(), sizeof number);
  return bytes.empty() ? sum : crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace mayfly::detail
