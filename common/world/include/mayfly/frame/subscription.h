#pragma once

#include <memory>
#include <utility>

namespace mayfly {
namespace detail {

template <class LoopEvent>
class Subscribers;

struct SubscriberState {
  bool cancelled = false;
};

}  // namespace detail

/// Keeps a callback subscribed. It may outlive its scene, and may be cancelled from inside any callback.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription&& other) noexcept {
    // The temporary cancels what this held, and makes self-assignment harmless.
    Subscription(std::move(other)).subscriber_.swap(subscriber_);
    return *this;
  }
  ~Subscription() { cancel(); }

  void cancel() {
    if (const auto subscriber = subscriber_.lock()) subscriber->cancelled = true;
  }

  /// Leaves the callback subscribed for as long as its scene, or its entity, lasts.
  void detach() { subscriber_.reset(); }

 private:
  template <class LoopEvent>
  friend class detail::Subscribers;

  explicit Subscription(std::weak_ptr<detail::SubscriberState> subscriber) : subscriber_(std::move(subscriber)) {}

  std::weak_ptr<detail::SubscriberState> subscriber_;
};

}  // namespace mayfly
