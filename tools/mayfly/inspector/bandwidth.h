#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "json/json.h"
#include "mayfly/core/connection.h"

namespace mayfly::tool {

/// Bytes over time, per client or per component. Buckets widen as the capture grows, which bounds the memory.
class Bandwidth {
 public:
  Bandwidth(std::uint64_t first_tick, std::uint64_t ticks_per_bucket)
      : first_tick_(first_tick), ticks_per_bucket_(ticks_per_bucket) {}

  void add(std::uint64_t key, std::uint64_t tick, Traffic traffic);

  /// Lists the series from largest to smallest, and merges all after the first 100 into one.
  [[nodiscard]] detail::Json describe(const std::function<std::string(std::uint64_t key)>& name_of) const;

 private:
  struct Series {
    void add(std::size_t bucket, Traffic traffic);
    [[nodiscard]] detail::Json describe(const std::string& name) const;

    /// The bucket number of `buckets[0]`.
    std::size_t first = 0;
    std::vector<Traffic> buckets;
    std::uint64_t total = 0;
  };

  void widen_buckets();

  std::uint64_t first_tick_;
  std::uint64_t ticks_per_bucket_;
  std::map<std::uint64_t, Series> series_;
};

}  // namespace mayfly::tool
