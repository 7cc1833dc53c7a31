#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "exchange.h"
#include "json/json.h"
#include "search_query.h"

namespace mayfly::tool {

/// Reads a whole recording, and finds the connections, marks, commands, corrections and events that match a search. A
/// request and its response are one command, which also has the fields `status` and `latency`.
class ItemSearch {
 public:
  struct Hit {
    /// Its value is left out, and its text may be cut short.
    Item item;
    std::optional<Exchange> exchange;
    std::uint64_t tick;
    /// As for Item::key().
    std::size_t ordinal;
  };
  struct Group {
    std::vector<Hit> hits;
    std::uint64_t count = 0;
  };

  /// With a `client`, it finds only that client's items. The first two must outlive it. It keeps `max_hits` of each
  /// kind, and only counts the rest.
  ItemSearch(const Recording& recording, const SearchQuery& query, std::uint64_t client, std::size_t max_hits);

  /// Reads for a few milliseconds. Returns whether there may be more.
  bool read_on();

  /// The last tick read.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// A command is under CommandResponses, or under CommandRequests if the recording ends without its response.
  [[nodiscard]] const Group& group(Item::Kind kind) const { return groups_.at(static_cast<std::size_t>(kind)); }

 private:
  struct PendingCommand {
    Item request;
    Exchange exchange;
    SearchQuery::Mask matched;
  };

  void take(const DatedItem& dated);
  void take_response(const DatedItem& dated);
  void list_unanswered();
  [[nodiscard]] SearchQuery::Mask match(const Item& item, const std::optional<Exchange>& exchange) const;
  [[nodiscard]] SearchQuery::Mask match_outcome(const Exchange& exchange) const;
  void add_hit(Hit hit);

  const Recording& recording_;
  const SearchQuery& query_;
  std::uint64_t client_;
  std::size_t max_hits_;
  ItemReader reader_;
  std::uint64_t tick_ = 0;
  std::map<Exchange::Key, PendingCommand> pending_;
  /// By kind: the last tick that had an item, and how many it had.
  std::array<std::pair<std::uint64_t, std::size_t>, Item::kind_names.size()> ordinals_{};
  std::array<Group, Item::kind_names.size()> groups_;
};

}  // namespace mayfly::tool
