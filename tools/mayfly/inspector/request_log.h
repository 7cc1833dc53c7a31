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
  struct AnsweredCall {
    std::uint64_t caller = 0;
    std::uint64_t request = 0;
    std::uint64_t entity = 0;
    std::uint32_t component = 0;
    std::uint32_t command = 0;
    std::uint64_t asked_tick = 0;
    /// 0 while it has no answer.
    std::uint64_t answered_tick = 0;
    std::int64_t asked_at = 0;
    std::int64_t answered_at = 0;
    std::uint32_t status = 0;
    /// It was pending already, so when it was made is not known.
    bool is_inherited = false;
  };

  // Ticks must not go back.
  AnsweredCall& ask(const Item& request, std::uint64_t tick, std::int64_t time);
  void answer(const Item& response, std::uint64_t tick, std::int64_t time);

  /// For a request or a response of that tick; null if it has not been heard of.
  [[nodiscard]] const AnsweredCall* find(const Item& item, std::uint64_t tick) const;

 private:
  std::deque<AnsweredCall> by_request_;
  std::deque<const AnsweredCall*> by_response_;
  /// By caller and request.
  std::map<std::pair<std::uint64_t, std::uint64_t>, AnsweredCall*> pending_;
};

}  // namespace mayfly::tool
