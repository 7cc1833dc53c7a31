#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/link.h"
#include "frame_codec.h"
#include "upgrade.h"

namespace mayfly::detail::websocket {

/// Carries a byte stream in WebSocket messages over another link. Like TlsLink, it does no I/O of its own.
class WebSocketLink final : public Link {
 public:
  /// `remote` is the link's address, in which a trusted proxy may replace the host.
  WebSocketLink(Side side, std::unique_ptr<Upgrade> upgrade, std::shared_ptr<Link> inner, Url remote);

  void flush() override;
  void write(std::string_view bytes) override;
  void resume_reading() override;
  std::size_t decode() override;
  void close() override;
  void abort() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return output.size() + inner_->unsent_bytes(); }
  [[nodiscard]] std::size_t unread_bytes() const override { return input.size() + inner_->unread_bytes(); }
  [[nodiscard]] std::size_t memory() const override { return Link::memory() + head_.capacity() + inner_->memory(); }
  PacketCounts count_packets() override { return inner_->count_packets(); }
  void trim() override {
    Link::trim();
    inner_->trim();
  }

 private:
  // These two return the number of bytes that they consumed.
  std::size_t read_head();
  std::size_t read_frames();
  void finish_upgrade(const Upgrade::Outcome& outcome);
  void fail(std::string why);

  Side side_;
  /// Null once the other end's head has been read.
  std::unique_ptr<Upgrade> upgrade_;
  std::string head_;
  std::shared_ptr<Link> inner_;
  Url remote_;
  /// Set once the link is established.
  std::optional<FrameCodec> codec_;
  bool is_closed_ = false;
};

}  // namespace mayfly::detail::websocket
