#pragma once

#include <string_view>

namespace mayfly::detail {

/// For protoc's classes, which take no string_view before Protobuf 22.
template <class Protobuf>
[[nodiscard]] bool parse_message(std::string_view bytes, Protobuf& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace mayfly::detail
