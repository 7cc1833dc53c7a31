#pragma once

#include <memory>
#include <ostream>
#include <vector>

#include "conformance/adapters/words.h"
#include "net/network.h"
#include "testing/virtual_network.h"

namespace mayfly::conformance {

/// The time and the links of one case. The adapters for C++, C and C# share it.
class ScriptedNetwork {
 public:
  explicit ScriptedNetwork(std::ostream& out) : out_(out) {}

  // The results must not outlive this.
  std::unique_ptr<detail::Network> make_network();
  std::shared_ptr<const Clock> make_clock();

  /// Returns false unless the line is about time or a link.
  bool execute(const Words& words);

 private:
  class View;
  class Link;

  std::ostream& out_;
  detail::VirtualNetwork time_;
  /// In the order of opening.
  std::vector<std::shared_ptr<detail::Link>> links_;
};

}  // namespace mayfly::conformance
