#include "read_file.h"

#include <array>
#include <cerrno>
#include <system_error>

#include "base/files.h"

namespace mayfly::detail {

Result<std::string> read_file(const std::string& path) {
  const OpenFile file = open_to_read(path);
  std::string bytes;
  std::array<char, std::size_t{64} * 1024> chunk{};
  while (file && std::ferror(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::feof(file.get()) != 0) return bytes;
  }
  return Error{ErrorCode::InvalidArgument, path + ": " + std::generic_category().message(errno)};
}

}  // namespace mayfly::detail
