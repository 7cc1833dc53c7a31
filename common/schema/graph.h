#pragma once

#include <cstddef>
#include <vector>

// Nothing here recurses, because a stranger's descriptors may chain any number of messages.
namespace mayfly::detail {

/// For each node, the nodes that it points to.
using Graph = std::vector<std::vector<std::size_t>>;

/// Every node, after all those that it points to, as far as cycles allow.
std::vector<std::size_t> post_order(const Graph& graph);

/// A number for each node, which two nodes share when each can reach the other. No edge leads to a higher number.
std::vector<std::size_t> cycle_groups(const Graph& graph);

}  // namespace mayfly::detail
