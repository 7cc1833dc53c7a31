#include "key_set_cache.h"

#include <spdlog/logger.h>

#include "base/printable.h"
#include "key_set.h"
#include "net/keys.h"

namespace mayfly::detail {
namespace {

/// A key that the provider has withdrawn is accepted for at most this long.
constexpr std::chrono::minutes refresh_period{5};
/// Anyone can send a token with an unknown key id, and must not be able to flood the provider.
constexpr std::chrono::seconds shortest_refresh_period{2};

}  // namespace

Result<std::unique_ptr<KeySetCache>> KeySetCache::open(const TokenPolicy& policy, spdlog::logger& logger) {
  Result<Keys> keys = read(policy);
  if (!keys) return keys.error();
  return std::make_unique<KeySetCache>(policy, logger, std::move(*keys));
}

KeySetCache::KeySetCache(const TokenPolicy& policy, spdlog::logger& logger, Keys keys)
    : policy_(policy),
      logger_(logger),
      keys_(std::move(keys)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

auto KeySetCache::read(const TokenPolicy& policy) -> Result<Keys> {
  const bool is_url = policy.jwks.find("://") != std::string::npos;
  if (is_url && !policy.fetch)
    return Error{ErrorCode::InvalidArgument, "a key set's URL needs mayfly::hosting, or else TokenPolicy::fetch"};
  const Result<std::string> text = is_url ? policy.fetch(policy.jwks) : read_key({.file = policy.jwks});
  Result<std::vector<TokenKey>> keys = text ? parse_key_set(*text) : text.error();
  if (!keys) return Error{keys.error().code, "the key set " + printable(policy.jwks) + ": " + keys.error().message};
  return std::make_shared<const std::vector<TokenKey>>(std::move(*keys));
}

auto KeySetCache::keys() const -> Keys {
  const std::scoped_lock lock(mutex_);
  return keys_;
}

std::uint64_t KeySetCache::refresh() {
  const std::scoped_lock lock(mutex_);
  is_wanted_ = true;
  wanted_.notify_one();
  return started_count_ + 1;
}

bool KeySetCache::has_finished(std::uint64_t reading) const {
  const std::scoped_lock lock(mutex_);
  return finished_count_ >= reading;
}

void KeySetCache::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    wanted_.wait_for(lock, stop, refresh_period, [this] { return is_wanted_; });
    if (stop.stop_requested()) return;
    is_wanted_ = false;
    ++started_count_;
    lock.unlock();
    const Result<Keys> keys = read(policy_);
    if (!keys) logger_.error("{}; the earlier keys stay in use", keys.error().message);
    lock.lock();
    keys_ = keys.value_or(keys_);
    ++finished_count_;
    wanted_.wait_for(lock, stop, shortest_refresh_period, [] { return false; });
  }
}

}  // namespace mayfly::detail
