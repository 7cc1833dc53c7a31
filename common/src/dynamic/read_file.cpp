#include "dynamic/read_file.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace mayfly::detail {

Result<std::string> read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, std::size_t{64} * 1024> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (file.eof()) return bytes;
  return Error{ErrorCode::InvalidArgument, path + ": " + std::generic_category().message(errno)};
}

}  // namespace mayfly::detail
