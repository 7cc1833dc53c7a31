#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "access/typed_rows.h"
#include "replica/journal.h"

namespace mayfly::detail {

struct AnchoredQuery {
  std::shared_ptr<const InterestQuery> query;
  /// The entity that its relative shapes follow, if any.
  std::uint64_t anchor = 0;
};

/// Works out which queries apply to which peer.
class Interests {
 public:
  explicit Interests(Journal& journal) : journal_(journal), rows_(journal) {}

  /// Whether the world has no Interest component.
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Follows this tick's changes to Interest components and to their entities' writers.
  void update();
  /// Beside those from components.
  void set(PeerId peer, std::vector<InterestQuery> queries, std::uint64_t anchor);
  void forget(PeerId peer);

  /// Whether the peer's queries have changed since this was last asked.
  [[nodiscard]] bool take_change(PeerId peer) { return changed_.erase(peer) != 0; }
  [[nodiscard]] std::vector<AnchoredQuery> queries_of(PeerId peer) const;
  /// Those from set().
  [[nodiscard]] std::vector<AnchoredQuery> given_to(PeerId peer) const;

 private:
  struct Source {
    std::uint64_t entity = 0;
    Interest interest;
    /// For each query.
    std::vector<PeerId> peers;

    bool operator==(const Source&) const = default;
  };

  [[nodiscard]] std::shared_ptr<const Source> read(std::uint32_t slot) const;

  Journal& journal_;
  TypedRows<Interest> rows_;
  /// By slot.
  std::map<std::uint32_t, std::shared_ptr<const Source>> sources_;
  std::set<std::pair<PeerId, std::uint32_t>> slots_by_peer_;
  std::map<PeerId, std::vector<AnchoredQuery>> set_by_server_;
  std::set<PeerId> changed_;
};

}  // namespace mayfly::detail
