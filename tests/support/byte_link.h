#pragma once

#include <string>
#include <string_view>

#include "base/link.h"

namespace mayfly::detail {

/// A link whose owner carries the bytes, for a program that does its own I/O.
class ByteLink final : public Link {
 public:
  explicit ByteLink(std::string remote_address) {
    address = std::move(remote_address);
    established = true;
  }

  /// Adds bytes that have come from the other end. Stop reading while input_full().
  void receive(std::string_view bytes, TimePoint now) {
    if (bytes.empty() || is_closed_) return;
    input.append(bytes);
    last_received_at = now;
  }

  /// What is to be sent to the other end.
  std::string take_output() {
    std::string bytes(output.view());
    output.consume(bytes.size());
    return bytes;
  }

  /// The owner should send what is left, and then close its connection.
  [[nodiscard]] bool is_closed() const { return is_closed_; }

  void flush() override {}
  void resume_reading() override {}
  void close() override { is_closed_ = true; }
  void abort() override {
    close();
    output.consume(output.size());
  }

 private:
  bool is_closed_ = false;
};

}  // namespace mayfly::detail
