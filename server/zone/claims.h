#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "zone_context.h"

namespace mayfly::detail {

/// The servers that want entities wherever those are, for an atomic group or for a key. The oldest claim wins, so two
/// servers that each have what the other needs cannot wait for ever.
class Claims {
 public:
  /// The lower comes first.
  struct Rank {
    std::uint64_t since_tick;
    ServerId server;

    auto operator<=>(const Rank&) const = default;
  };
  /// A claim lapses unless it is repeated within this time.
  static constexpr Duration lifetime = std::chrono::milliseconds{300};

  void add(std::uint64_t entity, Rank rank, TimePoint until) {
    TimePoint& end = claims_[entity][rank];
    end = std::max(end, until);
  }
  void remove(std::uint64_t entity, Rank rank) {
    if (const auto found = claims_.find(entity); found != claims_.end()) found->second.erase(rank);
  }
  void remove_others(std::uint64_t entity, ServerId self) {
    if (const auto found = claims_.find(entity); found != claims_.end())
      std::erase_if(found->second, [self](const auto& claim) { return claim.first.server != self; });
  }
  void expire(TimePoint now) {
    for (auto& [entity, ranks] : claims_)
      std::erase_if(ranks, [now](const auto& claim) { return claim.second <= now; });
    std::erase_if(claims_, [](const auto& entry) { return entry.second.empty(); });
  }

  [[nodiscard]] std::optional<Rank> first_of(std::uint64_t entity) const {
    const auto found = claims_.find(entity);
    return found != claims_.end() && !found->second.empty() ? std::optional(found->second.begin()->first)
                                                            : std::nullopt;
  }
  [[nodiscard]] bool has_earlier_rival(std::uint64_t entity, Rank rank) const {
    const auto found = claims_.find(entity);
    return found != claims_.end() && std::ranges::any_of(found->second, [rank](const auto& claim) {
             return claim.first < rank && claim.first.server != rank.server;
           });
  }
  [[nodiscard]] auto entities() const { return std::views::keys(claims_); }

 private:
  std::map<std::uint64_t, std::map<Rank, TimePoint>> claims_;
};

}  // namespace mayfly::detail
