#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "item_reader.h"

namespace mayfly::tool {

/// A request and its response, without their payloads.
struct Exchange {
  /// The caller, and its id for the request.
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  static Key key_of(const Item& command) { return {command.peer, command.request}; }

  explicit Exchange(const DatedItem& request)
      : entity(request.item.entity),
        component(request.item.component),
        command(request.item.id),
        asked_tick(request.tick),
        asked_at(request.time),
        is_inherited(request.is_inherited) {}

  void answer(const DatedItem& response) {
    answered_tick = response.tick;
    answered_at = response.time;
    status = response.item.code;
  }

  [[nodiscard]] bool is_answered() const { return answered_tick != 0; }
  /// Empty unless both ends are known.
  [[nodiscard]] std::optional<double> milliseconds() const {
    if (!is_answered() || is_inherited) return std::nullopt;
    return (static_cast<double>(answered_at) - static_cast<double>(asked_at)) / 1e6;
  }

  std::uint64_t entity;
  std::uint32_t component;
  std::uint32_t command;
  std::uint64_t asked_tick;
  std::int64_t asked_at;
  /// As in DatedItem.
  bool is_inherited;
  std::uint64_t answered_tick = 0;
  std::int64_t answered_at = 0;
  std::uint32_t status = 0;
};

}  // namespace mayfly::tool
