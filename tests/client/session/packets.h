#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

// Bytes behind their size, so that two processes can take turns on a pair of pipes.

inline bool write_packet(std::FILE* file, const std::string& bytes) {
  const std::uint64_t size = bytes.size();
  return std::fwrite(&size, sizeof size, 1, file) == 1 && std::fwrite(bytes.data(), 1, size, file) == size &&
         std::fflush(file) == 0;
}

inline std::optional<std::string> read_packet(std::FILE* file) {
  std::uint64_t size = 0;
  if (std::fread(&size, sizeof size, 1, file) != 1) return std::nullopt;
  std::string bytes(size, '\0');
  return std::fread(bytes.data(), 1, size, file) == size ? std::optional(bytes) : std::nullopt;
}
