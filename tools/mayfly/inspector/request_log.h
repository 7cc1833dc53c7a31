#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "item.h"

namespace mayfly::tool {

/// Pairs requests with their responses.
class RequestLog {
 public:
  struct Exchange {
    std::uint64_t caller = 0;
    std::uint64_t request = 0;
    std::uint64_t entity = 0;
    std::uint32_t component = 0;
    std::uint32_t command = 0;
    std::uint64_t asked_tick = 0;
    /// 0 until the response arrives.
    std::uint64_t answered_tick = 0;
    std::int64_t asked_at = 0;
    std::int64_t answered_at = 0;
    std::uint32_t status = 0;
    /// The request was already pending at a keyframe, so its send time is unknown.
    bool is_inherited = false;
  };

  // Ticks must not decrease between calls.
  Exchange& ask(const Item& request, std::uint64_t tick, std::int64_t time);
  void answer(const Item& response, std::uint64_t tick, std::int64_t time);

  /// Finds the exchange for a request or a response in `tick`. Null if unknown.
  [[nodiscard]] const Exchange* find(const Item& item, std::uint64_t tick) const;

 private:
  std::deque<Exchange> by_request_;
  std::deque<const Exchange*> by_response_;
  /// By caller and request.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Exchange*> pending_;
};

}  // namespace mayfly::tool
