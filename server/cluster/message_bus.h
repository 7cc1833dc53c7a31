#pragma once

#include <string>

namespace mayfly::detail {

/// Publishes to the other hosts. A message may be lost, but one sender's arrive in order.
class MessageBus {
 public:
  virtual ~MessageBus() = default;

  [[nodiscard]] virtual bool is_connected() const = 0;
  virtual void publish(const std::string& subject, const std::string& bytes) = 0;
};

}  // namespace mayfly::detail
