#pragma once

#include <optional>

#include "mayfly/frame/scene.h"

namespace mayfly::detail {

/// Keeps the response to one request that has no `from`.
template <Command C>
class ResponseWatch {
 public:
  ResponseWatch(Scene& scene, RequestId id)
      : subscription_(scene.on<UpdateFrame>([this, &world = scene.world(), id](const Frame& /*frame*/) {
          const auto* responses = world.template find<CommandResponses<C>>(world.connection());
          for (std::size_t index = 0; responses != nullptr && index < responses->size(); ++index) {
            if ((*responses)[index].id == id) response = (*responses)[index];
          }
        })) {}
  ResponseWatch(const ResponseWatch&) = delete;
  ResponseWatch& operator=(const ResponseWatch&) = delete;
  ~ResponseWatch() = default;

  std::optional<CommandResponse<C>> response;

 private:
  Subscription subscription_;
};

}  // namespace mayfly::detail
