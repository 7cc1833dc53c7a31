#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/byte_queue.h"

struct wslay_frame_context;

namespace mayfly::detail::websocket {

enum class Side : std::uint8_t { Client, Server };

/// Turns a byte stream into binary WebSocket messages and back, through wslay. A message's payload is passed on as it
/// arrives, so no length that the other end claims is ever allocated.
class FrameCodec {
 public:
  /// Frames are appended to `output`, which must outlive the codec.
  FrameCodec(Side side, ByteQueue& output);
  FrameCodec(const FrameCodec&) = delete;
  FrameCodec& operator=(const FrameCodec&) = delete;

  void write(std::string_view bytes);
  /// Answers the latest ping, if there is one. RFC 6455 lets earlier ones go unanswered.
  bool write_pong();
  void write_close();

  /// Takes all of `frames`, and appends their payloads to `payload`. Returns why the link ends, if it does.
  std::optional<std::string> read(std::string_view frames, ByteQueue& payload);

 private:
  struct Callbacks;
  struct FreeContext {
    void operator()(wslay_frame_context* context) const;
  };

  void write_frame(std::uint8_t opcode, std::string_view payload);
  std::optional<std::string> fail(std::uint16_t close_code, std::string why);
  /// These two return why the link ends, if it does.
  std::optional<std::string> begin_frame(std::uint8_t opcode, bool is_final);
  std::optional<std::string> finish_control_frame(std::uint8_t opcode);

  Side side_;
  ByteQueue& output_;
  std::unique_ptr<wslay_frame_context, FreeContext> context_;
  /// The part of read()'s argument that wslay has not taken.
  std::string_view unread_;
  /// Of the current frame's payload.
  std::uint64_t bytes_left_ = 0;
  bool is_in_message_ = false;
  std::string control_payload_;
  std::optional<std::string> ping_;
  std::uint16_t close_code_;
};

}  // namespace mayfly::detail::websocket
