#pragma once

#include <map>
#include <vector>

#include "entity_finder.h"
#include "want.h"
#include "zone_context.h"

namespace mayfly::detail {

/// Works out which copies this server needs, and tells the others: what is near its cells, what its clients' queries
/// could match, and the parents of its entities.
class WantTracker {
 public:
  explicit WantTracker(ZoneContext& context) : context_(context) {}

  /// Call it before a tick's clients are served. A new client is not synchronized until its copies have come.
  void note_new_clients();
  /// Call it after they have been.
  void update();
  /// Marks the children whose parent no server has.
  void find_orphans(EntityFinder& finder);
  void send_all(ServerLink& link) const;

 private:
  struct Shape {
    Region region;
    std::uint64_t anchor;
  };
  /// At least all that some queries can match.
  struct Cover {
    std::vector<Want> fixed{};
    std::vector<Shape> shapes{};
  };
  struct Viewer {
    std::uint32_t interest_version = 0;
    Cover cover{};
    std::vector<Want> wants{};
    bool awaits_copies = false;
    /// The version of the wants that first had this client's.
    std::uint64_t awaited_version = 0;
    std::uint64_t seen_at = 0;
  };

  static Cover cover_of(const std::vector<AnchoredQuery>& queries);
  /// Returns false, and adds nothing, if the constraint may match any entity.
  static bool add_cover(const Constraint& constraint, double margin, std::uint64_t anchor, Cover& cover);
  void update(RemotePeer& client, Viewer& viewer);
  void list_wants(const Cover& cover, std::vector<Want>& wants) const;
  void follow_parents();
  void replace(std::vector<Want>& wants, std::vector<Want> with);
  [[nodiscard]] bool is_met(std::uint64_t version) const;
  void send_changes();

  ZoneContext& context_;
  std::map<PeerId, Viewer> viewers_;
  std::optional<CellBox> near_;
  std::vector<Want> own_wants_;
  /// By the child's slot.
  std::map<std::uint32_t, std::vector<Want>> parents_;
  /// How many have each want.
  std::map<Want, std::size_t> counts_;
  /// Whether the others have each want whose count has changed in this tick.
  std::map<Want, bool> was_sent_;
  std::uint64_t version_ = 1;
};

}  // namespace mayfly::detail
