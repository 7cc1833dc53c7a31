#include "mayfly/prediction/world_predictor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "mayfly/teleport_rules.h"
#include "world/replicator.h"
#include "world_observers.h"

namespace mayfly::detail {
namespace {

Predictor::Key key_of(Entity entity, const StateType& type) { return {std::bit_cast<std::uint64_t>(entity), type.id}; }
Entity entity_of(Predictor::Key key) { return std::bit_cast<Entity>(key.entity); }

}  // namespace

/// Gives a step typed copies of the predicted rows.
class WorldPredictor::Game final : public Predictor::Game, public StepContext {
 public:
  Game(WorldPredictor& owner, Entity entity, State& state)
      : StepContext(owner.world_), owner_(owner), entity_(entity), state_(state) {}

  std::string send_input(std::uint64_t number, bool is_players) override {
    return owner_.functions_.send_input(entity_, number, is_players);
  }

  void step(const Predictor::Input& input, bool is_replay) override {
    origin_ = {owner_.controls_, input.number};
    follow_parent(entity_, owner_.state_);
    const InputStep::Run run = is_replay ? InputStep::Run::Replayed : InputStep::Run::Predicted;
    owner_.functions_.step({*this, entity_, owner_.clock_.tick_duration(), run}, input.bytes);
    follow_parent(entity_, owner_.state_);
    for (const Copy& copy : std::exchange(copies_, {})) {
      if (!copy.is_written) continue;
      owner_.codecs_.of(copy.part->key.component).to_row(copy.value.get(), copy.part->current);
      copy.part->last_input = input.number;
    }
  }

  bool read(Predictor::Key key, Row& servers) override {
    const StateCodec& codec = owner_.codecs_.of(key.component);
    const void* value = world().alive(entity_of(key)) ? codec.type().find(world(), entity_of(key)) : nullptr;
    if (value == nullptr) return false;
    codec.to_row(value, servers);
    if (const auto found = state_.unrounded.find(key); found != state_.unrounded.end())
      codec.refine(servers, found->second);
    return true;
  }

  bool is_misprediction(Predictor::Key key, RowView expected, RowView servers) override {
    // A passenger's place depends on another player's inputs, and it is drawn from its parent.
    const bool is_pose = key.component == component_id<Position> || key.component == component_id<Rotation>;
    if (is_pose && WorldPoses(world()).inherited_pose(entity_of(key))) return false;
    const StateCodec& codec = owner_.codecs_.of(key.component);
    return codec.rounded(expected) != codec.rounded(servers);
  }

  const RowTeleports* teleports(Predictor::Key key) override {
    const auto* rules = world().find<TeleportRules>(world().connection());
    const bool has_rule = rules != nullptr && rules->by_component.contains(key.component);
    return has_rule ? rules->by_component.at(key.component).lock().get() : nullptr;
  }

  void release(Predictor::Key key) override {
    owner_.codecs_.of(key.component).type().remove_predicted(world(), entity_of(key));
    state_.unrounded.erase(key);
  }

  void* write(Entity entity, const StateType& type) override {
    const Predictor::Key key = key_of(entity, type);
    Predictor::Part* part = state_.find(key);
    if (part == nullptr) {
      const StateCodec& codec = owner_.codecs_.of(type);
      Row servers;
      if (world().id_of(entity).value == 0 || type.has_authority(world(), entity) || !read(key, servers))
        return nullptr;
      part = &state_.add(key, codec.blender(), servers);
    }
    Copy& copy = copy_of(*part);
    copy.is_written = true;
    return copy.value.get();
  }

  [[nodiscard]] const void* read(Entity entity, const StateType& type) const override {
    Predictor::Part* part = state_.find(key_of(entity, type));
    return part != nullptr ? copy_of(*part).value.get() : type.find(world(), entity);
  }

  void note_spawn(Entity spawned, std::uint32_t kind) override {
    world().add(spawned, PredictedSpawn{entity_, origin_, kind});
    ++origin_.index;
    WorldObservers::notify(world(), [spawned](WorldObserver& observer) { observer.observe_predicted_spawn(spawned); });
  }

 private:
  struct Copy {
    Predictor::Part* part;
    std::shared_ptr<void> value;
    bool is_written = false;
  };

  Copy& copy_of(Predictor::Part& part) const {
    if (const auto found = std::ranges::find(copies_, &part, &Copy::part); found != copies_.end()) return *found;
    const StateCodec& codec = owner_.codecs_.of(part.key.component);
    Copy& copy = copies_.emplace_back(Copy{&part, codec.type().make()});
    codec.from_row(part.current.view(), copy.value.get());
    return copy;
  }

  WorldPredictor& owner_;
  Entity entity_;
  State& state_;
  /// Of the next entity that the running step spawns.
  SpawnOrigin origin_;
  mutable std::vector<Copy> copies_;
};

WorldPredictor::WorldPredictor(Client& client, std::uint32_t controls, std::vector<const StateType*> state,
                               Functions functions, const PredictionOptions& options)
    : clock_(client.server_clock()),
      world_(client.world()),
      controls_(controls),
      state_(std::move(state)),
      functions_(std::move(functions)),
      codecs_(world_),
      predictor_(clock_, {options.smoothing, options.snap_distance, options.max_lead}) {
  for (const StateType* type : state_) codecs_.of(*type);
}

void WorldPredictor::acknowledge(Entity entity, State& state, bool is_new_grant) {
  if (const auto* answers = world_.find<ReceivedEvents<InputsApplied>>(entity)) {
    for (const InputsApplied& answer : *answers) {
      if (answer.component == controls_) finish_inputs(entity, state, answer);
    }
  }
  // Inputs from an earlier grant of authority may have been refused, and would never be acknowledged.
  if (is_new_grant) finish_inputs(entity, state, {.tick = UINT64_MAX});
  for (const Predictor::Part& part : state.parts) read_unrounded(entity_of(part.key), state);
}

void WorldPredictor::finish_inputs(Entity entity, State& state, const InputsApplied& answer) {
  if (answer.tick != 0 || answer.idle) state.is_server_idle = answer.idle;
  const auto has_run = [&answer](std::uint64_t number) { return answer.tick - number < answer.count; };
  Predictor::acknowledge(state, answer.tick, [&](const Predictor::Input& input) {
    if (answer.late || !has_run(input.number))
      functions_.report(entity, input.bytes, has_run(input.number) ? InputFate::Late : InputFate::Dropped);
  });
  // The server's entity comes in the same tick as the acknowledgement, so these have none.
  for (auto [spawned, spawn] : world_.query<PredictedSpawn>()) {
    if (spawn.by == entity && spawn.origin.component == controls_ && spawn.origin.tick <= answer.tick)
      remove_spawn(spawned, has_run(spawn.origin.tick) ? RemovalReason::Mispredicted : RemovalReason::InputDropped);
  }
}

void WorldPredictor::read_unrounded(Entity entity, State& state) const {
  const auto* answers = world_.find<ReceivedEvents<InputsApplied>>(entity);
  if (answers == nullptr) return;
  for (const InputsApplied& answer : *answers) {
    for (const auto& [component, bytes] : answer.unrounded) {
      const Predictor::Key key{std::bit_cast<std::uint64_t>(entity), component};
      if (state.find(key) != nullptr) state.unrounded[key] = bytes;
    }
  }
}

void WorldPredictor::remove_orphans(const std::function<bool(Entity)>& is_predicted) {
  for (auto [spawned, spawn] : world_.query<PredictedSpawn>()) {
    if (spawn.origin.component == controls_ && !is_predicted(spawn.by))
      remove_spawn(spawned, RemovalReason::InputDropped);
  }
}

void WorldPredictor::remove_spawn(Entity spawned, RemovalReason reason) {
  if (world_.has<Disconnected>(world_.connection())) reason = RemovalReason::Disconnected;
  WorldAccess::replicator(world_).projection().remove_local_entity(spawned, reason);
}

bool WorldPredictor::update(Entity entity, State& state, bool has_authority) {
  Game game(*this, entity, state);
  for (const StateType* type : state_) {
    if (state.find(key_of(entity, *type)) != nullptr) continue;
    if (Row servers; game.read(key_of(entity, *type), servers))
      state.add(key_of(entity, *type), codecs_.of(*type).blender(), servers).last_input = state.last_input;
  }
  if (!predictor_.update(state, has_authority, game)) return false;

  for (const Predictor::Part& part : state.parts) {
    const StateCodec& codec = codecs_.of(part.key.component);
    const std::shared_ptr<void> value = codec.type().make();
    const std::shared_ptr<void> smoothed = codec.type().make();
    codec.from_row(part.current.view(), value.get());
    codec.from_row(predictor_.smoothed(part), smoothed.get());
    codec.type().set_predicted(world_, entity_of(part.key), value.get(), smoothed.get(), part.teleported);
  }
  return true;
}

void WorldPredictor::forget(Entity entity, State& state) {
  finish_inputs(entity, state, {.tick = UINT64_MAX});
  Game game(*this, entity, state);
  for (const Predictor::Part& part : state.parts) game.release(part.key);
  state.parts.clear();
}

}  // namespace mayfly::detail
