#pragma once

#include <cstddef>
#include <vector>

// These algorithms are iterative, because untrusted descriptors can chain enough messages to overflow the stack.
namespace mayfly::detail {

/// Adjacency lists: for each node, the nodes that it points to.
using Graph = std::vector<std::vector<std::size_t>>;

/// All nodes, each after the nodes that it points to, except within cycles.
std::vector<std::size_t> post_order(const Graph& graph);

/// Numbers the strongly connected components, and returns each node's number. No edge leads to a higher number.
std::vector<std::size_t> cycle_groups(const Graph& graph);

}  // namespace mayfly::detail
