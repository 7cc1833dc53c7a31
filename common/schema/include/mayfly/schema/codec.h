#pragma once

#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/schema/reflect.h"

namespace mayfly {
namespace detail {

/// Appends to `out`.
Result<> encode(const MessageTable& table, const void* message, std::string& out);

/// Merges into `message`, as Protobuf does.
Result<> decode(const MessageTable& table, std::string_view bytes, void* message);
/// Like decode(), but keeps unknown fields in the structs that can hold them.
Result<> decode_keeping_unknown(const MessageTable& table, std::string_view bytes, void* message);

}  // namespace detail

/// Encodes to standard Protobuf bytes. Fails only if the value exceeds the nesting limit.
template <Message T>
Result<std::string> encode(const T& message) {
  std::string bytes;
  if (Result<> encoded = detail::encode(detail::Reflect<T>::table(), &message, bytes); !encoded) return encoded.error();
  return bytes;
}

template <Message T>
Result<T> decode(std::string_view bytes) {
  T message{};
  if (Result<> decoded = detail::decode(detail::Reflect<T>::table(), bytes, &message); !decoded) return decoded.error();
  return message;
}

}  // namespace mayfly
