#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "mayfly/wire.pb.h"

namespace mayfly::detail {

/// Divides a client's frame into the smallest parts that keep each entity's items, and each atomic group, together.
class FrameSplitter {
 public:
  /// Stands for an entity in an answer to a request that this server has routed.
  static constexpr std::uint64_t this_server = ~std::uint64_t{0};

  struct Part {
    wire::PeerFrame frame;
    std::set<std::uint64_t> entities;
  };
  /// Gives the entity whose request has that id, or `this_server`.
  using EntityOfAnswer = std::function<std::uint64_t(std::uint64_t id)>;
  using Predicate = std::function<bool(std::uint64_t entity)>;

  explicit FrameSplitter(EntityOfAnswer entity_of_answer) : entity_of_answer_(std::move(entity_of_answer)) {}

  [[nodiscard]] bool names_any(const wire::PeerFrame& frame, const Predicate& is_wanted) const;
  /// The last part, which may be empty, has all that needs no entity that `is_elsewhere`.
  [[nodiscard]] std::vector<Part> split(const wire::PeerFrame& frame, const Predicate& is_elsewhere) const;
  /// Fails each group that has entities on two servers. `server_of` gives 0 for an entity that counts for none.
  void fail_spanning_groups(wire::PeerFrame& frame, const std::function<std::uint32_t(std::uint64_t)>& server_of) const;

 private:
  /// Calls `visit(entity, group, add_to)` for each item. The entity is 0 if it needs none.
  template <class Visit>
  void each_item(const wire::PeerFrame& frame, Visit visit) const;

  EntityOfAnswer entity_of_answer_;
};

}  // namespace mayfly::detail
