#include <cmath>
#include <limits>

#include "debug_graphs.h"
#include "debug_marks.h"
#include "mayfly/debug.h"

namespace mayfly {

struct DebugSystem::Parts {
  /// State that exists only while the system is enabled.
  struct Watch {
    detail::DebugMarks marks;
    detail::DebugGraphs graphs;
    Subscription timing{};
  };

  Peer& peer;
  const GraphicsSystem& graphics;
  Client* client = nullptr;
  std::unique_ptr<Watch> watch{};
  Subscription frames{};
};

DebugSystem::DebugSystem(Client& client, const GraphicsSystem& graphics, DebugOptions options)
    : DebugSystem(static_cast<Peer&>(client), graphics, options) {
  parts_->client = &client;
}

DebugSystem::DebugSystem(Peer& peer, const GraphicsSystem& graphics, DebugOptions options)
    : System({.type = SystemType::Draw, .priority = std::nextafter(graphics.options().priority, priority::lowest)}),
      shows(options),
      parts_(std::make_unique<Parts>(Parts{peer, graphics})) {
  parts_->frames = peer.scene().on<UpdateFrame>([this](const Frame& /*frame*/) {
    if (!enabled()) parts_->watch.reset();
    if (parts_->watch && shows.updates) parts_->watch->marks.note_updates();
  });
}

DebugSystem::~DebugSystem() = default;

void DebugSystem::update(World& world, const Frame& frame) {
  auto& [peer, graphics, client, watch, frames] = *parts_;
  if (!watch) {
    const ServerClock* clock = client != nullptr ? &client->server_clock() : nullptr;
    watch = std::make_unique<Parts::Watch>(Parts::Watch{{world, graphics}, {peer, clock, graphics.renderer()}});
    watch->timing =
        peer.scene().on<SystemTimed>([&graphs = watch->graphs](const SystemTimed& timed) { graphs.note(timed); });
  }
  watch->marks.draw(shows, frame.dt);
  if (shows.graphs) watch->graphs.draw(frame.dt);
}

}  // namespace mayfly
