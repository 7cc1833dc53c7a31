#include "framing.h"

#include <google/protobuf/io/coded_stream.h>

namespace mayfly::detail {

MessageHeader MessageHeader::read(std::string_view bytes) {
  if (bytes.empty()) return {};
  const auto kind = static_cast<MessageKind>(bytes[0]);
  if (kind < MessageKind::Heartbeat || kind > MessageKind::RoomReply) return {.state = State::Malformed};
  const std::string_view length = bytes.substr(1, Buffer().size() - 1);
  google::protobuf::io::CodedInputStream reader(reinterpret_cast<const std::uint8_t*>(length.data()),
                                                static_cast<int>(length.size()));
  std::uint64_t body_size = 0;
  if (!reader.ReadVarint64(&body_size)) {
    return {.state = bytes.size() >= Buffer().size() ? State::Malformed : State::Incomplete};
  }
  return {State::Whole, kind, 1 + static_cast<std::size_t>(reader.CurrentPosition()), body_size};
}

std::string_view MessageHeader::write(MessageKind kind, std::size_t body_size, Buffer& buffer) {
  buffer[0] = static_cast<std::uint8_t>(kind);
  const std::uint8_t* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(body_size, &buffer[1]);
  return {reinterpret_cast<const char*>(buffer.data()), reinterpret_cast<const char*>(end)};
}

InputSummary summarize_input(std::string_view bytes) {
  for (InputSummary found;;) {
    const MessageHeader header = MessageHeader::read(bytes);
    if (header.state != MessageHeader::State::Whole || header.body_size > bytes.size() - header.size) return found;
    const std::size_t size = header.size + header.body_size;
    found.whole_bytes += size;
    found.session_bytes += outlives_link(header.kind) ? size : 0;
    found.has_goodbye = found.has_goodbye || header.kind == MessageKind::Goodbye;
    bytes.remove_prefix(size);
  }
}

}  // namespace mayfly::detail
