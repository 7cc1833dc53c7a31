#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "mayfly/frame/subscription.h"
#include "mayfly/reactive/world.h"

namespace mayfly::detail {

/// The callbacks for one loop event, in the order subscribed. One added during a call first runs in the next.
template <class LoopEvent>
class Subscribers {
 public:
  using Callback = std::function<void(const LoopEvent&)>;

  Subscription add(std::optional<Entity> owner, Callback callback) {
    return Subscription(subscribers_.emplace_back(std::make_shared<Subscriber>(owner, std::move(callback))));
  }

  /// A cancelled subscriber still counts until the next call().
  [[nodiscard]] bool empty() const { return subscribers_.empty(); }

  void call(const World& world, const LoopEvent& event) {
    const auto has_ended = [&world](const std::shared_ptr<Subscriber>& subscriber) {
      return subscriber->cancelled || (subscriber->owner && !world.alive(*subscriber->owner));
    };
    std::erase_if(subscribers_, has_ended);
    for (std::size_t index = 0, count = subscribers_.size(); index < count; ++index) {
      if (!has_ended(subscribers_[index])) subscribers_[index]->callback(event);
    }
  }

 private:
  struct Subscriber : SubscriberState {
    Subscriber(std::optional<Entity> owner, Callback callback) : owner(owner), callback(std::move(callback)) {}

    std::optional<Entity> owner;
    Callback callback;
  };

  std::vector<std::shared_ptr<Subscriber>> subscribers_;
};

}  // namespace mayfly::detail
