// Two ReliableChannels exchange packets that the input loses and reorders. A third is given the input's own bytes.

#include <deque>
#include <vector>

#include "fuzz/fuzz.h"
#include "zone/reliable_channel.h"

namespace mayfly::fuzz {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

class Exchange {
 public:
  void send(const std::string& message) { sender_.send(expected_.emplace_back(message)); }

  void flush(Duration wait) {
    now_ += wait;
    sender_.flush(now_, true, [this](zone::Packet& packet) { packets_.emplace_back(&receiver_, packet); });
    receiver_.flush(now_, true, [this](zone::Packet& packet) { packets_.emplace_back(&sender_, packet); });
  }

  void take_packet(std::size_t index, bool is_lost) {
    if (index >= packets_.size()) return;
    const auto packet = packets_.begin() + static_cast<std::ptrdiff_t>(index);
    if (!is_lost) packet->first->receive(packet->second, now_);
    packets_.erase(packet);
    while (const std::optional<std::string_view> message = receiver_.next_message()) {
      require(!expected_.empty() && *message == expected_.front(), "messages arrive once and in order");
      expected_.pop_front();
    }
  }

  void finish() {
    for (int round = 0; round < 4; ++round) {
      flush(std::chrono::minutes{1});
      while (!packets_.empty()) take_packet(0, false);
    }
    require(expected_.empty() && sender_.unacknowledged_bytes() == 0, "all messages arrive in the end");
  }

 private:
  TimePoint now_{};
  ReliableChannel sender_{std::chrono::milliseconds{100}};
  ReliableChannel receiver_{std::chrono::milliseconds{100}};
  std::deque<std::pair<ReliableChannel*, zone::Packet>> packets_;
  std::deque<std::string> expected_;
};

void receive_anything(ReliableChannel& channel, const std::string& bytes) {
  zone::Packet packet;
  if (!packet.ParseFromString(bytes)) packet.set_bytes(bytes);
  channel.send(bytes);
  channel.receive(packet, {});
  while (channel.next_message()) {
  }
  channel.flush({}, true, [](zone::Packet& /*packet*/) {});
}

}  // namespace

std::vector<std::string> examples() {
  std::string text;
  for (const char* part : {"5one", "6", "5two", "6", "8", "7", "9\x03odd", "\xC9", "7"})
    text.append(part).append(separator);
  return {text};
}

void try_input(std::string_view input) {
  Exchange exchange;
  ReliableChannel stranger(std::chrono::milliseconds{100});
  for (std::string_view part : parts_of(input)) {
    const std::uint8_t first = take_byte(part);
    const int action = (first + 2) % 5;
    if (action == 0) exchange.send(std::string(part));
    if (action == 1) exchange.flush(std::chrono::milliseconds{first});
    if (action == 2 || action == 3) exchange.take_packet(take_byte(part) % 4, action == 3);
    if (action == 4) receive_anything(stranger, std::string(part));
  }
  exchange.finish();
}

}  // namespace mayfly::fuzz
