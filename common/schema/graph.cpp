#include "graph.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

/// A depth-first search that calls `finish`, in post-order, for each node not already in `seen`.
template <class Finish>
void search(const Graph& graph, std::size_t start, std::vector<bool>& seen, Finish finish) {
  struct Step {
    std::size_t node;
    std::size_t next_edge;
  };
  std::vector<Step> path;
  const auto enter = [&](std::size_t node) {
    if (!seen[node]) path.push_back({node, 0});
    seen[node] = true;
  };
  enter(start);
  while (!path.empty()) {
    Step& step = path.back();
    if (step.next_edge < graph[step.node].size()) {
      enter(graph[step.node][step.next_edge++]);
    } else {
      finish(step.node);
      path.pop_back();
    }
  }
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (const std::size_t to : graph[from]) result[to].push_back(from);
  }
  return result;
}

}  // namespace

std::vector<std::size_t> post_order(const Graph& graph) {
  std::vector<std::size_t> order;
  std::vector<bool> seen(graph.size());
  for (std::size_t start = 0; start < graph.size(); ++start) {
    search(graph, start, seen, [&](std::size_t node) { order.push_back(node); });
  }
  return order;
}

// Kosaraju's algorithm.
std::vector<std::size_t> cycle_groups(const Graph& graph) {
  std::vector<std::size_t> starts = post_order(reversed(graph));
  std::reverse(starts.begin(), starts.end());
  std::vector<std::size_t> groups(graph.size());
  std::vector<bool> seen(graph.size());
  for (std::size_t group = 0; group < starts.size(); ++group) {
    search(graph, starts[group], seen, [&](std::size_t node) { groups[node] = group; });
  }
  return groups;
}

}  // namespace mayfly::detail
