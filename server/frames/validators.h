#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "log/log_rate_limiter.h"
#include "mayfly/write_attempt.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// Runs the game's validators on clients' writes, decoded into the game's structs.
class Validators {
 public:
  Validators(Replicator& own_world, spdlog::logger& logger) : own_world_(own_world), logger_(logger) {}

  void set(const TypeKey& type, Validator validator);
  [[nodiscard]] bool has(std::uint32_t component) const { return entries_.contains(component); }
  [[nodiscard]] bool accept(RowRef row, const RowChange& change, Entity connection, TimePoint now);

 private:
  struct Entry {
    Validator validator;
    std::shared_ptr<void> before;
    std::shared_ptr<void> after;
  };

  Replicator& own_world_;
  spdlog::logger& logger_;
  /// By component id.
  std::unordered_map<std::uint32_t, Entry> entries_;
  Row after_;
  LogRateLimiter log_limiter_;
};

}  // namespace mayfly::detail
