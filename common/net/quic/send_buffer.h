#pragma once

#include <cstddef>
#include <deque>
#include <string_view>
#include <vector>

#include "base/byte_queue.h"

namespace mayfly::detail::quic {

/// Holds a stream's bytes at stable addresses until they are acknowledged, since ngtcp2 does not copy them.
class SendBuffer {
 public:
  /// Returns the next bytes to send, refilling from `output` when none are left.
  std::string_view unsent(ByteQueue& output) {
    if (unsent_size_ == 0 && size_ < max_bytes && !output.empty()) {
      const std::string_view piece = output.view().substr(0, piece_bytes);
      pieces_.emplace_back(piece.begin(), piece.end());
      output.consume(piece.size());
      size_ += unsent_size_ = piece.size();
    }
    if (unsent_size_ == 0) return {};
    return {pieces_.back().data() + pieces_.back().size() - unsent_size_, unsent_size_};
  }

  void note_sent(std::size_t size) { unsent_size_ -= size; }

  void note_acknowledged(std::size_t size) {
    for (acknowledged_ += size; !pieces_.empty() && acknowledged_ >= pieces_.front().size(); pieces_.pop_front()) {
      acknowledged_ -= pieces_.front().size();
      size_ -= pieces_.front().size();
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t unsent_size() const { return unsent_size_; }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{32} * 1024;
  /// Needed because the other end chooses the window, and could leave one byte unacknowledged for ever.
  static constexpr std::size_t max_bytes = std::size_t{1} << 20U;

  std::deque<std::vector<char>> pieces_;
  std::size_t size_ = 0;
  /// Unsent bytes are at the end of the last piece, and acknowledged bytes at the start of the first.
  std::size_t unsent_size_ = 0;
  std::size_t acknowledged_ = 0;
};

}  // namespace mayfly::detail::quic
