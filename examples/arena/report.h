#pragma once

#include <mayfly/client.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace arena {

/// Counts the reactive components that a client sees. When the match is over, it notes the state and leaves.
class Report final : public mayfly::System {
 public:
  explicit Report(mayfly::Client& client) : client_(client) {}

  void update(mayfly::World& world, const mayfly::Frame& frame) override;
  [[nodiscard]] std::string text() const;

 private:
  mayfly::Client& client_;
  std::map<std::string, std::size_t> counts_;
  std::optional<std::uint64_t> final_state_;
};

}  // namespace arena
