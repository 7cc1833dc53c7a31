#pragma once

#include <spdlog/logger.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "mayfly/cell_options.h"
#include "room/tick_processor.h"
#include "server_links.h"
#include "zone_figures.h"

namespace mayfly::detail {

/// An entity's owner, and the tick from which that server has it.
struct Location {
  ServerId server = 0;
  std::uint64_t version = 0;

  bool operator==(const Location&) const = default;
};

inline void to_message(std::uint64_t entity, Location location, zone::Location& message) {
  message.set_entity(entity);
  message.set_server(location.server);
  message.set_version(location.version);
}

/// What was bounced is sent again when its entity has moved, or else after this time.
inline constexpr Duration retry_after_bounce = std::chrono::milliseconds{200};

/// What a server keeps about an entity beside its rows.
struct ZoneEntity {
  std::uint64_t id = 0;
  std::uint64_t version = 0;

  // For the server's own entities.
  std::optional<Cell> cell{};
  /// The servers that have a copy, ascending.
  std::vector<ServerId> audience{};
  ServerId leaving_for = 0;
  bool is_scenery = false;

  // For copies.
  /// It has been handed over, and this server has yet to hear from the new owner.
  bool is_handed = false;
  /// Its owner has said that it goes to this server.
  bool is_arriving = false;
};

/// What the parts of a ZoneServer share.
struct ZoneContext : TickProcessor::ZoneParts {
  ZoneContext(TickProcessor& processor, const ServerOptions& server_options, const CellOptions& options, ServerId self,
              ServerLinks& links, const Timeline& timeline, const Clock& clock, spdlog::logger& logger)
      : ZoneParts(processor.zone_parts()),
        processor(processor),
        server_options(server_options),
        options(options),
        self(self),
        links(links),
        timeline(timeline),
        clock(clock),
        logger(logger) {}

  [[nodiscard]] std::uint64_t tick() const { return processor.tick(); }
  /// The reference stays valid.
  [[nodiscard]] ZoneEntity& entity(std::uint32_t slot) {
    if (slot >= entities.size()) entities.resize(replica.slot_count());
    if (const std::uint64_t id = replica.record(slot).id; entities[slot].id != id) entities[slot] = {id, tick()};
    return entities[slot];
  }
  [[nodiscard]] bool owns(std::uint32_t slot) const {
    return replica.record(slot).id != 0 && replica.record(slot).owner == 0;
  }
  /// As far as this server's own world tells.
  [[nodiscard]] std::optional<Location> location_of(std::uint64_t id) {
    const std::optional<std::uint32_t> slot = replica.slot_of(id);
    if (!slot) return std::nullopt;
    return Location{owns(*slot) ? self : replica.record(*slot).owner, entity(*slot).version};
  }
  /// Whether this server has the entity, and has had it since that version.
  [[nodiscard]] bool owns(const zone::Location& location) {
    return location_of(location.entity()) == Location{self, location.version()};
  }
  [[nodiscard]] bool is_leaving(std::uint64_t id) {
    const std::optional<std::uint32_t> slot = replica.slot_of(id);
    return slot && entity(*slot).leaving_for != 0;
  }
  /// Whether this server has a copy whose owner is changing, so that nothing can be sent to it.
  [[nodiscard]] bool is_between_owners(std::uint64_t id) {
    const std::optional<std::uint32_t> slot = replica.slot_of(id);
    return slot && (entity(*slot).is_handed || entity(*slot).is_arriving);
  }
  [[nodiscard]] bool is_in_transit(std::uint64_t id) {
    const std::optional<std::uint32_t> slot = replica.slot_of(id);
    return handed.contains(id) || (slot && entity(*slot).is_arriving);
  }
  [[nodiscard]] bool is_dead(ServerId server) const {
    return server <= state.last_server && !state.members.contains(server);
  }
  /// Turns a deadline on the world's timeline into the time that is left.
  void restore_timeout(wire::Request& request) const {
    const std::uint64_t now_ms = timeline.to_ms(clock.now());
    request.set_timeout_ms(static_cast<std::uint32_t>(std::max(request.deadline_ms(), now_ms) - now_ms));
    request.clear_deadline_ms();
  }
  /// The entity's topmost ancestor that this server owns, as do all between.
  [[nodiscard]] std::uint32_t root_of(std::uint32_t slot) const {
    for (auto parent = hierarchy.parent_of(slot, Inherited::Any); parent && owns(*parent);
         parent = hierarchy.parent_of(slot, Inherited::Any))
      slot = *parent;
    return slot;
  }
  /// The entities that have this root.
  [[nodiscard]] std::vector<std::uint32_t> family_of(std::uint32_t root) const {
    if (!hierarchy.is_related(root)) return {root};
    std::vector<std::uint32_t> family;
    hierarchy.list_tree(root, Inherited::Any, family);
    std::erase_if(family, [&](std::uint32_t slot) { return !owns(slot) || root_of(slot) != root; });
    return family;
  }

  TickProcessor& processor;
  const ServerOptions& server_options;
  CellOptions options;
  ServerId self;
  ServerLinks& links;
  const Timeline& timeline;
  const Clock& clock;
  spdlog::logger& logger;
  Journal& journal = processor.journal();
  Replica& replica = processor.replica();
  WorldHost& host = processor.world_host();
  Router& router = processor.router();
  Projection& projection = replicator.projection();
  Interests& interests = processor.context().interests;
  const Locator& locator = processor.context().locator;
  CellGrid grid{options.size};

  /// As of the last heartbeat.
  WorldState state;
  /// The journal's, from before the other servers' part of this tick.
  Journal::Stamp tick_stamp = 0;
  ZoneFigures figures;
  /// By slot.
  std::deque<ZoneEntity> entities;
  /// The entities that this server has lately handed over, each with the version that it gave them.
  std::map<std::uint64_t, std::uint64_t> handed;
};

}  // namespace mayfly::detail
