#include "per_address_limiter.h"

#include "net/address.h"
#include "net/url.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t max_rejected_links = 256;

bool is_gone(const std::weak_ptr<Link>& weak) {
  const std::shared_ptr<Link> link = weak.lock();
  return !link || link->end;
}

}  // namespace

PerAddressLimiter::HandshakeSlot PerAddressLimiter::add(const std::string& address, const std::shared_ptr<Link>& link,
                                                        std::size_t most) {
  if (by_address_.size() > size_to_tidy_at_) {
    std::erase_if(by_address_, [](const auto& entry) {
      return entry.second.slot->session_count() == 0 && std::ranges::all_of(entry.second.links, is_gone);
    });
    size_to_tidy_at_ = 2 * by_address_.size();
  }
  const Result<Url> from = Url::parse(address);
  const std::string subscriber = from ? rate_limit_key(from->host) : address;
  if (subscriber.empty()) return unlimited_slot_;
  auto& [links, slot] = by_address_[subscriber];
  if (!slot) slot = std::make_shared<const Origin>(Origin{std::make_shared<const bool>()});
  std::erase_if(links, is_gone);
  if (links.size() >= most) return nullptr;
  links.push_back(link);
  return slot;
}

void PerAddressLimiter::drop_rejected(std::weak_ptr<Link> link) {
  rejected_links_.push_back(std::move(link));
  if (rejected_links_.size() <= max_rejected_links) return;
  if (const std::shared_ptr<Link> oldest = rejected_links_.front().lock()) oldest->abort();
  rejected_links_.pop_front();
}

}  // namespace mayfly::detail
