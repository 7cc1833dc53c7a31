#include "entity_tree.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace mayfly::tool {
namespace {

class TreeWalk {
 public:
  TreeWalk(const std::vector<const EntitySummary*>& entities, const std::set<std::uint64_t>& collapsed)
      : entities_(entities), collapsed_(collapsed), is_child_(entities.size()), is_visited_(entities.size()) {
    for (std::size_t index = 0; index < entities.size(); ++index) {
      const std::uint64_t parent = entities[index]->parent;
      is_child_[index] = parent != 0 && std::ranges::binary_search(entities, parent, {}, &EntitySummary::id);
      if (is_child_[index]) links_.emplace_back(parent, index);
    }
    std::ranges::sort(links_);
  }

  std::vector<TreeRow> list() && {
    rows_.reserve(entities_.size());
    for (std::size_t index = 0; index < entities_.size(); ++index) {
      if (!is_child_[index]) walk(index);
    }
    // A damaged file may have a cycle, which has no root.
    for (std::size_t index = 0; index < entities_.size(); ++index) {
      if (!is_visited_[index]) walk(index);
    }
    return std::move(rows_);
  }

 private:
  /// A parent's id, and its child's index.
  using Link = std::pair<std::uint64_t, std::size_t>;

  struct Visit {
    std::size_t index;
    std::uint32_t depth;
    bool is_hidden;
  };

  void walk(std::size_t root) {
    for (stack_.push_back({root, 0, false}); !stack_.empty();) {
      const Visit visit = stack_.back();
      stack_.pop_back();
      if (is_visited_[visit.index]) continue;
      is_visited_[visit.index] = true;
      const EntitySummary* entity = entities_[visit.index];
      const auto children = std::ranges::equal_range(links_, entity->id, {}, &Link::first);
      if (!visit.is_hidden) rows_.push_back({entity, visit.depth, static_cast<std::uint32_t>(children.size())});
      for (auto child = children.end(); child != children.begin();)
        stack_.push_back({(--child)->second, visit.depth + 1, visit.is_hidden || collapsed_.contains(entity->id)});
    }
  }

  const std::vector<const EntitySummary*>& entities_;
  const std::set<std::uint64_t>& collapsed_;
  std::vector<Link> links_;
  std::vector<bool> is_child_;
  std::vector<bool> is_visited_;
  std::vector<Visit> stack_;
  std::vector<TreeRow> rows_;
};

}  // namespace

std::vector<TreeRow> arrange_as_tree(const std::vector<const EntitySummary*>& entities,
                                     const std::set<std::uint64_t>& collapsed) {
  return TreeWalk(entities, collapsed).list();
}

}  // namespace mayfly::tool
