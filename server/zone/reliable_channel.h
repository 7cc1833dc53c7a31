#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mayfly/core/time.h"
#include "mayfly/zone.pb.h"

namespace mayfly::detail {

/// Both directions of an ordered stream of messages between two servers, over a bus that may lose, delay or reorder
/// packets. It resends everything from the first byte that is missing.
class ReliableChannel {
 public:
  /// `resend_after` must cover the wait for the other end's next packet, which carries the acknowledgement.
  explicit ReliableChannel(Duration resend_after) : resend_after_(resend_after) {}

  void send(std::string_view message);
  /// Calls `emit` with each packet that is due. Only with `may_acknowledge` is one made for an acknowledgement alone.
  void flush(TimePoint now, bool may_acknowledge, const std::function<void(zone::Packet&)>& emit);
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return end() - acknowledged_; }

  void receive(const zone::Packet& packet, TimePoint now);
  /// Valid until the next receive().
  [[nodiscard]] std::optional<std::string_view> next_message();

 private:
  [[nodiscard]] std::uint64_t end() const { return output_offset_ + output_.size(); }
  void note_acknowledgement(const zone::Packet& packet, TimePoint now);

  Duration resend_after_;
  std::string output_;
  // These four are offsets in the stream.
  std::uint64_t output_offset_ = 0;
  std::uint64_t acknowledged_ = 0;
  std::uint64_t sent_ = 0;
  /// One gap is reported by every packet that follows it.
  std::optional<std::uint64_t> resent_from_;
  TimePoint resend_at_{};
  int timeouts_ = 0;

  std::string input_;
  std::size_t read_ = 0;
  std::uint64_t received_ = 0;
  bool owes_acknowledgement_ = false;
  bool has_gap_ = false;
};

}  // namespace mayfly::detail
