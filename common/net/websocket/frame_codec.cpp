#include "frame_codec.h"

#include <openssl/rand.h>
#include <wslay/wslay.h>

#include <array>
#include <new>
#include <utility>

namespace mayfly::detail::websocket {
namespace {

/// A browser hands a page only whole messages, so a long one would look like silence on a slow link.
constexpr std::size_t max_sent_payload_bytes = std::size_t{16} * 1024;

}  // namespace

struct FrameCodec::Callbacks {
  static ssize_t send(const std::uint8_t* bytes, std::size_t size, int /*flags*/, void* codec) {
    static_cast<FrameCodec*>(codec)->output_.append({reinterpret_cast<const char*>(bytes), size});
    return static_cast<ssize_t>(size);
  }

  static ssize_t receive(std::uint8_t* buffer, std::size_t capacity, int /*flags*/, void* codec) {
    std::string_view& unread = static_cast<FrameCodec*>(codec)->unread_;
    const std::size_t size = unread.copy(reinterpret_cast<char*>(buffer), capacity);
    unread.remove_prefix(size);
    return static_cast<ssize_t>(size);
  }

  static int make_mask(std::uint8_t* mask, std::size_t size, void* /*codec*/) {
    return RAND_bytes(mask, static_cast<int>(size)) == 1 ? 0 : -1;
  }
};

void FrameCodec::FreeContext::operator()(wslay_frame_context* context) const { wslay_frame_context_free(context); }

FrameCodec::FrameCodec(Side side, ByteQueue& output)
    : side_(side), output_(output), close_code_(WSLAY_CODE_NORMAL_CLOSURE) {
  const wslay_frame_callbacks callbacks{Callbacks::send, Callbacks::receive, Callbacks::make_mask};
  wslay_frame_context* context = nullptr;
  if (wslay_frame_context_init(&context, &callbacks, this) != 0) throw std::bad_alloc();
  context_.reset(context);
}

void FrameCodec::write(std::string_view bytes) {
  for (std::size_t start = 0; start < bytes.size(); start += max_sent_payload_bytes)
    write_frame(WSLAY_BINARY_FRAME, bytes.substr(start, max_sent_payload_bytes));
}

bool FrameCodec::write_pong() {
  const std::optional<std::string> ping = std::exchange(ping_, std::nullopt);
  if (ping) write_frame(WSLAY_PONG, *ping);
  return ping.has_value();
}

void FrameCodec::write_close() {
  const std::array code{static_cast<char>(close_code_ >> 8U), static_cast<char>(close_code_)};
  write_frame(WSLAY_CONNECTION_CLOSE, {code.data(), code.size()});
}

void FrameCodec::write_frame(std::uint8_t opcode, std::string_view payload) {
  wslay_frame_iocb frame{.fin = 1,
                         .rsv = 0,
                         .opcode = opcode,
                         .payload_length = payload.size(),
                         .mask = static_cast<std::uint8_t>(side_ == Side::Client),
                         .data = reinterpret_cast<const std::uint8_t*>(payload.data()),
                         .data_length = payload.size()};
  // The callback takes every byte, so one call writes the whole frame.
  wslay_frame_send(context_.get(), &frame);
}

std::optional<std::string> FrameCodec::read(std::string_view frames, ByteQueue& payload) {
  unread_ = frames;
  for (wslay_frame_iocb frame{};;) {
    const ssize_t size = wslay_frame_recv(context_.get(), &frame);
    if (size == WSLAY_ERR_WANT_READ) return std::nullopt;
    if (size < 0 || frame.rsv != 0 || (frame.mask != 0) != (side_ == Side::Server))
      return fail(WSLAY_CODE_PROTOCOL_ERROR, "a WebSocket frame is malformed");
    if (bytes_left_ == 0) {
      if (auto failure = begin_frame(frame.opcode, frame.fin != 0)) return failure;
      bytes_left_ = frame.payload_length;
    }
    bytes_left_ -= frame.data_length;
    const std::string_view piece(reinterpret_cast<const char*>(frame.data), frame.data_length);
    if (frame.opcode < WSLAY_CONNECTION_CLOSE) {
      payload.append(piece);
      continue;
    }
    control_payload_ += piece;
    if (auto failure = bytes_left_ == 0 ? finish_control_frame(frame.opcode) : std::nullopt) return failure;
  }
}

std::optional<std::string> FrameCodec::begin_frame(std::uint8_t opcode, bool is_final) {
  if (opcode == WSLAY_CONNECTION_CLOSE || opcode == WSLAY_PING || opcode == WSLAY_PONG) return std::nullopt;
  if (opcode == WSLAY_TEXT_FRAME)
    return fail(WSLAY_CODE_UNSUPPORTED_DATA, "the other end sent a WebSocket message of text, and not a binary one");
  if (opcode != (is_in_message_ ? WSLAY_CONTINUATION_FRAME : WSLAY_BINARY_FRAME))
    return fail(WSLAY_CODE_PROTOCOL_ERROR, "a WebSocket frame has an unexpected opcode");
  is_in_message_ = !is_final;
  return std::nullopt;
}

std::optional<std::string> FrameCodec::finish_control_frame(std::uint8_t opcode) {
  std::string payload = std::exchange(control_payload_, {});
  if (opcode == WSLAY_CONNECTION_CLOSE) return "the other end closed it";
  if (opcode == WSLAY_PING) ping_ = std::move(payload);
  return std::nullopt;
}

std::optional<std::string> FrameCodec::fail(std::uint16_t close_code, std::string why) {
  close_code_ = close_code;
  return why;
}

}  // namespace mayfly::detail::websocket
