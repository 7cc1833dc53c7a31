// HTTP and WebSocket frames, written by hand so that the tests do not rely on the code that they check.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mayfly::websocket {

/// The example of RFC 6455, section 1.3.
inline constexpr std::string_view sample_key = "dGhlIHNhbXBsZSBub25jZQ==";
inline constexpr std::string_view sample_accept = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";

/// Each of `more_fields` ends with CRLF.
inline std::string upgrade_request(const std::string& more_fields = "") {
  return "GET /play HTTP/1.1\r\nHost: game.example\r\nUpgrade: websocket\r\nConnection: "
         "Upgrade\r\nSec-WebSocket-Key: " +
         std::string(sample_key) + "\r\nSec-WebSocket-Version: 13\r\n" + more_fields + "\r\n";
}

// The first byte of a frame.
inline constexpr int binary = 0x82;
inline constexpr int first_fragment = 0x02;
inline constexpr int fragment = 0x00;
inline constexpr int last_fragment = 0x80;
inline constexpr int text = 0x81;
inline constexpr int close = 0x88;
inline constexpr int ping = 0x89;
inline constexpr int pong = 0x8A;

/// A server's frame has no mask.
inline std::string frame(int first_byte, std::string_view payload, bool is_masked = true) {
  const std::uint64_t size = payload.size();
  const int length_bytes = size < 126 ? 0 : size < 65536 ? 2 : 8;
  const std::uint64_t short_length = length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127;
  std::string bytes{static_cast<char>(first_byte), static_cast<char>(short_length + (is_masked ? 128 : 0))};
  for (int index = length_bytes - 1; index >= 0; --index) bytes += static_cast<char>(size >> (8U * index));
  const std::string_view mask = is_masked ? "\x11\x22\x33\x44" : "";
  bytes += mask;
  for (std::size_t index = 0; index < size; ++index)
    bytes += static_cast<char>(payload[index] ^ (is_masked ? mask[index % 4] : 0));
  return bytes;
}

}  // namespace mayfly::websocket
