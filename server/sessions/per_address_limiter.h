#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "base/link.h"

namespace mayfly::detail {

/// Counts links for as long as they hold a socket, which one that is closing still does.
class PerAddressLimiter {
 public:
  /// Each is shared by all from one address that hold it, so that its use count says how many do.
  using SessionSlot = std::shared_ptr<const bool>;
  struct Origin {
    /// For sessions, which outlive their links. Null where there is no limit.
    SessionSlot session_slot;
    [[nodiscard]] std::size_t session_count() const { return session_slot ? session_slot.use_count() - 1 : 0; }
  };
  using HandshakeSlot = std::shared_ptr<const Origin>;

  /// Null if its address has `most` already.
  [[nodiscard]] HandshakeSlot add(const std::shared_ptr<Link>& link, std::size_t most);

  /// For one that did not get in. Only so many are given time to hear why.
  void drop_rejected(std::weak_ptr<Link> link);

 private:
  struct Subscriber {
    std::vector<std::weak_ptr<Link>> links;
    HandshakeSlot slot;
  };

  std::map<std::string, Subscriber> by_subscriber_;
  std::size_t size_to_tidy_at_ = 0;
  std::deque<std::weak_ptr<Link>> leaving_;
};

}  // namespace mayfly::detail
