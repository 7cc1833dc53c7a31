#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "access/fog.h"
#include "mayfly/server.h"
#include "protocol/replica.h"

namespace mayfly::detail {

class Ties;

/// Works out what one client should see from the server's world, by the manual's rules for access and interest. It
/// shares no code with the server's filters, indexes or per-client state, so that it can catch their mistakes.
class ExpectedView {
 public:
  enum class Visibility : std::uint8_t {
    Hidden,
    /// Within a query's margin, where visibility depends on the entity's earlier positions.
    Either,
    Shown,
  };

  /// A client whose `connection` is null or has ended should see nothing.
  ExpectedView(Server& server, Entity connection);

  /// The visibility of an entity or, if `component` is not 0, of that component.
  [[nodiscard]] Visibility of(std::uint64_t entity, std::uint32_t component = 0) const;

 private:
  struct Query {
    InterestQuery query;
    /// Unset if there is no position for relative shapes to follow.
    std::optional<Point> anchor;
  };

  /// Unset unless the entity has a parent in the world, and `is_own` is not set in its link.
  [[nodiscard]] std::optional<std::uint64_t> parent_of(std::uint64_t entity, bool Parent::* is_own) const;
  [[nodiscard]] std::uint64_t root_of(std::uint64_t entity) const;
  [[nodiscard]] bool may_see(std::uint64_t entity) const;
  [[nodiscard]] bool is_fogged(std::uint64_t entity) const;
  /// Whether the client writes the entity, or a descendant in its family whose link it does not write.
  [[nodiscard]] bool writes_below(std::uint64_t entity) const;
  /// The members that count for this client, of the family with this root.
  [[nodiscard]] std::vector<std::uint64_t> family_of(std::uint64_t root) const;
  void add_queries_of(std::uint64_t entity, const Interest& interest);
  template <class T>
  [[nodiscard]] std::optional<T> read(std::uint64_t entity) const;
  [[nodiscard]] std::optional<Point> position_of(std::uint64_t entity) const;
  /// Any component of the entity, if `component` is 0.
  [[nodiscard]] bool writes(std::uint64_t entity, std::uint32_t component = 0) const;
  [[nodiscard]] bool may_read(std::uint64_t entity, std::uint32_t component) const;
  /// Where shapes find the entity.
  [[nodiscard]] std::optional<Point> location_of(std::uint64_t entity) const;
  [[nodiscard]] bool matches(const Constraint& constraint, std::uint64_t entity, const std::optional<Point>& anchor,
                             double margin) const;

  Replica& replica_;
  const Ties& ties_;
  const Fog& fog_;
  /// The children that inherit interest, by parent.
  std::multimap<std::uint64_t, std::uint64_t> children_;
  std::optional<PeerId> peer_;
  Identity identity_;
  std::vector<Query> queries_;
  bool is_filtered_ = false;
};

}  // namespace mayfly::detail
