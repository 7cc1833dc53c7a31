#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "base/link.h"

namespace mayfly::detail {

/// Limits the connections from each address. A link counts while it holds a socket, which includes while it closes.
class PerAddressLimiter {
 public:
  /// All holders from one address share a slot, so its use count is their number.
  using SessionSlot = std::shared_ptr<const bool>;
  struct Origin {
    /// Counts sessions, which outlive their links. Null if the address has no limit.
    SessionSlot session_slot;
    [[nodiscard]] std::size_t session_count() const { return session_slot ? session_slot.use_count() - 1 : 0; }
  };
  using HandshakeSlot = std::shared_ptr<const Origin>;

  /// Returns null if the host of the URL `address` already has `most` links.
  [[nodiscard]] HandshakeSlot add(const std::string& address, const std::shared_ptr<Link>& link, std::size_t most);
  /// For a link whose client is not known yet.
  [[nodiscard]] const HandshakeSlot& unlimited_slot() const { return unlimited_slot_; }

  /// For a rejected link. Only a limited number may linger to deliver their Goodbye: the oldest is then aborted.
  void drop_rejected(std::weak_ptr<Link> link);

 private:
  struct AddressEntry {
    std::vector<std::weak_ptr<Link>> links;
    HandshakeSlot slot;
  };

  HandshakeSlot unlimited_slot_ = std::make_shared<const Origin>();
  std::map<std::string, AddressEntry> by_address_;
  std::size_t size_to_tidy_at_ = 0;
  std::deque<std::weak_ptr<Link>> rejected_links_;
};

}  // namespace mayfly::detail
