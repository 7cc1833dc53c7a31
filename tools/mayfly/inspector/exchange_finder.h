#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "exchange.h"

namespace mayfly::tool {

/// Pairs requests with their responses by reading the file around a tick. It keeps only the exchanges of a few ticks,
/// so its memory does not grow with the recording.
class ExchangeFinder {
 public:
  explicit ExchangeFinder(const Recording& recording) : recording_(recording) {}

  /// `command` is a request or a response in `tick`. Empty if the recording lacks the request.
  [[nodiscard]] std::optional<Exchange> find(const Item& command, std::uint64_t tick);
  /// The response to a request, or the request of a response, with its payload. Empty if the recording lacks it.
  [[nodiscard]] std::optional<Item> read_counterpart(const Item& command, const Exchange& exchange) const;

  /// How many exchanges are in memory.
  [[nodiscard]] std::size_t size() const { return pending_.size() + answered_.size(); }

 private:
  using Place = std::tuple<std::uint64_t, Item::Kind, Exchange::Key>;

  void start_before(std::uint64_t tick);
  [[nodiscard]] std::optional<Exchange> read_until_found(const Item& command, std::uint64_t tick);
  void take(const DatedItem& dated);

  const Recording& recording_;
  detail::TickRange window_;
  std::optional<ItemReader> reader_;
  std::map<Exchange::Key, Exchange> pending_;
  /// Under the tick and the kind of each end that is in the window.
  std::map<Place, Exchange> answered_;
};

}  // namespace mayfly::tool
