#pragma once

#include <spdlog/fwd.h>

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "token_key.h"

namespace mayfly::detail {

/// The keys of TokenPolicy::jwks, which a thread reads again from time to time. If that fails, the old keys stay.
class KeySetCache {
 public:
  using Keys = std::shared_ptr<const std::vector<TokenKey>>;

  /// Blocks for the first reading. The arguments must outlive the cache.
  static Result<std::unique_ptr<KeySetCache>> open(const TokenPolicy& policy, spdlog::logger& logger);
  KeySetCache(const TokenPolicy& policy, spdlog::logger& logger, Keys keys);

  [[nodiscard]] Keys keys() const;
  /// Asks for a reading that starts after this call, and returns its number.
  std::uint64_t refresh();
  [[nodiscard]] bool has_finished(std::uint64_t reading) const;

 private:
  static Result<Keys> read(const TokenPolicy& policy);
  void run(const std::stop_token& stop);

  const TokenPolicy& policy_;
  spdlog::logger& logger_;
  mutable std::mutex mutex_;
  std::condition_variable_any wanted_;
  Keys keys_;
  bool is_wanted_ = false;
  std::uint64_t started_count_ = 0;
  std::uint64_t finished_count_ = 0;
  /// Declared last, so that the thread stops before the other members are destroyed.
  std::jthread thread_;
};

}  // namespace mayfly::detail
