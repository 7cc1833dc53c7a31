#include "mayfly/history/world_history.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_set>
#include <utility>

#include "mayfly/inputs/input_runner.h"
#include "room/tick_processor.h"
#include "server_access.h"
#include "value_history.h"

namespace mayfly::detail {

class WorldHistory::Impl {
 public:
  Impl(Server& server, const System& system, const StateType& type, RowTeleports teleports, Seconds window,
       Seconds allowance, ListEntities list_entities)
      : world_(server.world()),
        processor_(ServerAccess::processor(server)),
        tick_(server.scene().loop().frame_duration()),
        window_(window / tick_),
        allowance_(allowance),
        // A value whose updates are merged is drawn from two that are each up to an interval older.
        kept_ticks_(window_ + 2 * RowInterval::max_ticks),
        list_entities_(std::move(list_entities)),
        values_(server, type, std::move(teleports), kept_ticks_) {
    if (!std::isfinite(window_) || window_ < 0) misuse({"a history's window must be finite, and not negative"});
    if (!(allowance >= Seconds{})) misuse({"a history's allowance must not be negative"});
    if (type.id == component_id<Position>) {
      rotations_.emplace(server, state_type<Rotation>, RowTeleports{}, kept_ticks_);
      links_.emplace(server, state_type<Parent>, link_teleports(world_), kept_ticks_);
    }
    carry("history " + std::to_string(type.id), values_);
    if (links_) carry("pose rotations", *rotations_);
    if (links_) carry("pose links", *links_);
    processor_.measure_links();
    processor_.context().keeps_sent_ticks = true;
    hook_ = processor_.before_sending([this, &system] {
      if (system.enabled()) record();
    });
  }

  [[nodiscard]] Moment moment_of(double view_tick, Entity connection) const {
    const auto* input = world_.find<RunningInput>(world_.connection());
    const bool is_senders = input != nullptr && (!connection || connection == input->connection);
    if (is_senders) connection = input->connection;
    if (connection == world_.connection()) connection = {};
    double furthest = window_;
    if (const std::optional<LinkStats> link = connection ? processor_.link_stats_of(connection) : std::nullopt) {
      const Seconds delay = link->round_trip + 4 * link->jitter + (is_senders ? input->waited : Seconds{}) + allowance_;
      furthest = std::min(furthest, delay / tick_ + 1);
    }
    const auto now = static_cast<double>(processor_.tick());
    return {std::isnan(view_tick) ? now : std::clamp(view_tick, now - furthest, now), connection};
  }

  [[nodiscard]] bool sample(Entity entity, Moment moment, void* value) const {
    if (!world_.alive(entity) || !picked_.contains(entity)) return false;
    if (!links_) return values_.sample(entity, moment, value);
    const std::optional<WorldPose> pose = pose_of(entity, moment);
    if (pose) *static_cast<Position*>(value) = pose->position;
    return pose.has_value();
  }

  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity, Moment moment) const {
    return world_.alive(entity) ? Poses(*this, moment).pose_of(entity) : std::nullopt;
  }

  [[nodiscard]] double longest_move_since(Moment moment) const {
    RemotePeer* client = moment.connection ? processor_.client_of(moment.connection) : nullptr;
    const double lag = 2.0 * (client != nullptr ? client->view().longest_interval() : 1) + values_.longest_lag();
    double length = 0;
    double offset = 0;
    for (const Moves& moves : moves_) {
      length += static_cast<double>(moves.tick) > moment.view_tick - lag ? moves.longest : 0;
      offset = std::max(offset, moves.longest_offset);
    }
    return length + offset;
  }

  void list_jumpers(std::vector<Entity>& entities) const {
    for (const Moves& moves : moves_) entities.insert(entities.end(), moves.jumpers.begin(), moves.jumpers.end());
  }

  void list_attached(Entity entity, std::vector<Entity>& entities) const {
    for (auto [next, end] = attached_.equal_range(entity); next != end; ++next) entities.push_back(next->second);
  }

 private:
  class Poses final : public PoseSource {
   public:
    Poses(const Impl& history, Moment moment) : history_(history), moment_(moment) {}

    [[nodiscard]] Node node_of(Entity entity) const override {
      Position position;
      Rotation rotation;
      Parent link;
      return make_node(history_.world_, history_.values_.sample(entity, moment_, &position) ? &position : nullptr,
                       history_.rotations_->sample(entity, moment_, &rotation) ? &rotation : nullptr,
                       history_.links_->sample(entity, moment_, &link) ? &link : nullptr);
    }

   private:
    const Impl& history_;
    Moment moment_;
  };

  struct Moves {
    std::uint64_t tick;
    double longest = 0;
    /// From an entity with no Position to the nearest ancestor that has one.
    double longest_offset = 0;
    std::vector<Entity> jumpers{};
  };

  void carry(std::string name, ValueHistory& history) {
    const auto give = [this, &history](Entity entity, const std::string& bytes) {
      if (history.restore(entity, bytes) && !moves_.empty()) moves_.back().jumpers.push_back(entity);
    };
    carriers_.push_back(processor_.carry(
        {std::move(name), [this, &history](Entity entity) { return history.save(entity, window_); }, give}));
  }

  void record() {
    std::vector<Entity> entities;
    list_entities_(entities);
    picked_ = {entities.begin(), entities.end()};
    if (!links_) {
      for (const Entity entity : entities) values_.record(entity, /*must_snap=*/false);
      return values_.drop_others();
    }
    add_ancestors(entities);
    Moves& moves = moves_.emplace_back(Moves{processor_.tick()});
    attached_.clear();
    for (const Entity entity : entities) {
      const bool is_relinked = links_->record(entity, /*must_snap=*/false).is_break;
      rotations_->record(entity, is_relinked);
      const ValueHistory::Change change = values_.record(entity, is_relinked);
      is_relinked || change.is_break ? moves.jumpers.push_back(entity)
                                     : void(moves.longest = std::max(moves.longest, change.distance));
      moves.longest_offset = std::fmax(moves.longest_offset, attach(entity));
    }
    for (ValueHistory* history : {&values_, &*rotations_, &*links_}) history->drop_others();
    if (static_cast<double>(moves.tick - moves_.front().tick) > kept_ticks_) moves_.pop_front();
  }

  /// Lists an entity that the spatial index lacks under its ancestors, and returns its distance from the last, at most.
  double attach(Entity entity) {
    double offset = 0;
    Entity next = entity;
    for (int depth = 0; depth < max_parent_depth && !world_.has<Position>(next) && parent_of(world_, next); ++depth) {
      offset += length(world_.get<Parent>(next).offset);
      attached_.emplace(next = parent_of(world_, next), entity);
    }
    return offset;
  }

  /// A former parent stays for as long as a rewind can reach the time when it was one.
  void add_ancestors(std::vector<Entity>& entities) {
    const std::uint64_t tick = processor_.tick();
    for (const Entity entity : entities) {
      Entity next = parent_of(world_, entity);
      for (; next && !picked_.contains(next) && std::exchange(ancestors_[next], tick) != tick;)
        next = parent_of(world_, next);
    }
    std::erase_if(ancestors_, [&](const auto& item) {
      return !world_.alive(item.first) || picked_.contains(item.first) ||
             static_cast<double>(tick - item.second) > kept_ticks_;
    });
    for (const auto& [ancestor, last_tick] : ancestors_) entities.push_back(ancestor);
  }

  World& world_;
  TickProcessor& processor_;
  Seconds tick_;
  /// In ticks.
  double window_;
  Seconds allowance_;
  double kept_ticks_;
  ListEntities list_entities_;
  std::unordered_set<Entity> picked_;
  ValueHistory values_;

  // These are only for Position.
  std::optional<ValueHistory> rotations_;
  std::optional<ValueHistory> links_;
  /// With the last tick in which each was one.
  std::unordered_map<Entity, std::uint64_t> ancestors_;
  std::deque<Moves> moves_;
  std::unordered_multimap<Entity, Entity> attached_;

  Registration hook_;
  std::vector<Registration> carriers_;
};

WorldHistory::WorldHistory(Server& server, const System& system, const StateType& type, RowTeleports teleports,
                           Seconds window, Seconds allowance, ListEntities list_entities)
    : impl_(std::make_unique<Impl>(server, system, type, std::move(teleports), window, allowance,
                                   std::move(list_entities))) {}

WorldHistory::~WorldHistory() = default;

WorldHistory::Moment WorldHistory::moment_of(double view_tick, Entity connection) const {
  return impl_->moment_of(view_tick, connection);
}
bool WorldHistory::sample(Entity entity, Moment moment, void* value) const {
  return impl_->sample(entity, moment, value);
}
std::optional<WorldPose> WorldHistory::pose_of(Entity entity, Moment moment) const {
  return impl_->pose_of(entity, moment);
}
double WorldHistory::longest_move_since(Moment moment) const { return impl_->longest_move_since(moment); }
void WorldHistory::list_attached(Entity entity, std::vector<Entity>& entities) const {
  impl_->list_attached(entity, entities);
}
void WorldHistory::list_jumpers(std::vector<Entity>& entities) const { impl_->list_jumpers(entities); }

}  // namespace mayfly::detail
