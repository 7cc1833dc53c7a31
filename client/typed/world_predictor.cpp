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

/// One entity's update. It gives each step typed copies of the predicted rows.
class WorldPredictor::Game final : public Predictor::Game, public StepContext {
 public:
  Game(WorldPredictor& owner, Entity entity, State& state)
      : StepContext(owner.world_), owner_(owner), entity_(entity), state_(state) {
    for (const StateType* type : owner.types_.state) {
      if (state.find(key_of(entity, *type)) != nullptr) continue;
      if (Row servers; read(key_of(entity, *type), servers))
        state.add(key_of(entity, *type), owner.codecs_.of(*type).blender(), servers).last_input = state.last_input;
    }
    update_.emplace(owner.predictor_, state, owner.types_.controls->has_authority(world(), entity), *this);
  }

  std::optional<Task> next() {
    using enum Predictor::Task::Kind;
    if (task_ && (task_->kind == Step || task_->kind == Replay)) finish_step();
    task_ = update_->next();
    if (!task_) return std::nullopt;
    const Predictor::Input& input = *task_->input;
    if (task_->kind == SendInput || task_->kind == SendEmptyInput) {
      const InputStamp stamp{input.number, owner_.clock_.view_tick(), input.corrections};
      return Task{std::nullopt, entity_, {}, stamp, task_->kind == SendEmptyInput};
    }
    origin_ = {owner_.types_.controls->id, input.number};
    follow_parent(entity_, owner_.types_.state);
    return Task{task_->kind == Replay ? InputStep::Run::Replayed : InputStep::Run::Predicted, entity_, input.bytes};
  }

  void send_input(std::string input) {
    WorldAccess::emit(world(), entity_, WorldAccess::registry(world()).pool(*owner_.types_.controls->value),
                      *owner_.types_.input, input, {.audience = {std::string(server_only)}});
    task_->input->bytes = std::move(input);
  }

  void finish() {
    state_.is_active = update_->finish();
    if (!state_.is_active) return;
    for (const Predictor::Part& part : state_.parts) owner_.set_predicted(part);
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

  void release(Predictor::Key key) override { owner_.release(state_, key); }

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

  void finish_step() {
    follow_parent(entity_, owner_.types_.state);
    for (const Copy& copy : std::exchange(copies_, {})) {
      if (!copy.is_written) continue;
      owner_.codecs_.of(copy.part->key.component).to_row(copy.value.get(), copy.part->current);
      copy.part->last_input = task_->input->number;
    }
  }

  Copy& copy_of(Predictor::Part& part) const {
    if (const auto found = std::ranges::find(copies_, &part, &Copy::part); found != copies_.end()) return *found;
    const StateCodec& codec = owner_.codecs_.of(part.key.component);
    Copy& copy = copies_.emplace_back(Copy{&part, codec.make()});
    codec.from_row(part.current.view(), copy.value.get());
    return copy;
  }

  WorldPredictor& owner_;
  Entity entity_;
  State& state_;
  std::optional<Predictor::Update> update_;
  std::optional<Predictor::Task> task_;
  /// Of the next entity that the running step spawns.
  SpawnOrigin origin_;
  mutable std::vector<Copy> copies_;
};

WorldPredictor::WorldPredictor(Client& client, Types types, Report report, const PredictionOptions& options)
    : clock_(client.server_clock()),
      world_(client.world()),
      types_(std::move(types)),
      report_(std::move(report)),
      codecs_(world_),
      predictor_(clock_, {options.smoothing, options.snap_distance, options.max_lead}) {
  codecs_.of(*types_.controls);
  for (const StateType* type : types_.state) codecs_.of(*type);
}

WorldPredictor::~WorldPredictor() = default;

void WorldPredictor::acknowledge(const Frame& frame) {
  if (frame.replay) return clear();
  // An update is left unfinished if the game's step throws.
  game_.reset();
  next_ = states_.end();
  for (auto entry = states_.begin(); entry != states_.end();) {
    auto& [entity, state] = *entry;
    acknowledge(entity, state);
    entry = has_state(entity) && state.is_active ? std::next(entry) : forget(entry);
  }
  remove_orphans();
}

void WorldPredictor::begin_update(const Frame& frame) {
  if (frame.replay) return;
  const Pool& controls = WorldAccess::registry(world_).pool(*types_.controls->value);
  for (std::uint32_t slot = 0; slot < controls.slot_count(); ++slot) {
    const Entity entity = controls.entity_at(slot);
    if (types_.controls->has_authority(world_, entity) && has_state(entity) && world_.id_of(entity).value != 0)
      states_.try_emplace(entity);
  }
  predictor_.begin_frame(frame.dt);
  next_ = states_.begin();
}

std::optional<WorldPredictor::Task> WorldPredictor::next() {
  for (; next_ != states_.end(); ++next_) {
    if (!game_) game_ = std::make_unique<Game>(*this, next_->first, next_->second);
    if (std::optional<Task> task = game_->next()) return task;
    std::exchange(game_, nullptr)->finish();
  }
  return std::nullopt;
}

void WorldPredictor::send_input(std::string input) { game_->send_input(std::move(input)); }

StepContext& WorldPredictor::context() const { return *game_; }

void WorldPredictor::clear() {
  game_.reset();
  next_ = states_.end();
  if (states_.empty()) return;
  // The server may still run the inputs that are on their way, so neither they nor their spawns count as dropped.
  for (auto& [entity, state] : states_) state.unacknowledged.clear();
  for (auto [spawned, spawn] : world_.query<PredictedSpawn>()) {
    if (spawn.origin.component == types_.controls->id) remove_spawn(spawned, RemovalReason::Deleted);
  }
  while (!states_.empty()) forget(states_.begin());
}

bool WorldPredictor::has_state(Entity entity) const {
  return world_.alive(entity) && std::ranges::all_of(types_.state, [&](const StateType* type) {
           return type->find(world_, entity) != nullptr;
         });
}

bool WorldPredictor::is_new_grant(Entity entity) const {
  const ComponentGlue& glue = codecs_.of(types_.controls->id).channel().glue();
  Pool& changes = WorldAccess::registry(world_).pool(*glue.authority_changes);
  changes.build_index();
  return changes.contains(entity) &&
         static_cast<const List<Authority>*>(changes.value_of(entity))->back() == Authority::Authoritative;
}

void WorldPredictor::acknowledge(Entity entity, State& state) {
  if (const auto* answers = world_.find<ReceivedEvents<InputsApplied>>(entity)) {
    for (const InputsApplied& answer : *answers) {
      if (answer.component == types_.controls->id) finish_inputs(entity, state, answer);
    }
  }
  // Inputs from an earlier grant of authority may have been refused, and would never be acknowledged.
  if (is_new_grant(entity)) finish_inputs(entity, state, {.tick = UINT64_MAX});
  for (const Predictor::Part& part : state.parts) read_unrounded(entity_of(part.key), state);
}

void WorldPredictor::finish_inputs(Entity entity, State& state, const InputsApplied& answer) {
  if (answer.tick != 0 || answer.idle) state.is_server_idle = answer.idle;
  const auto has_run = [&answer](std::uint64_t number) { return answer.tick - number < answer.count; };
  Predictor::acknowledge(state, answer.tick, [&](const Predictor::Input& input) {
    if ((answer.late || !has_run(input.number)) && world_.exists(entity))
      report_(entity, input.bytes, has_run(input.number) ? InputFate::Late : InputFate::Dropped);
  });
  // The server's entity comes in the same tick as the acknowledgement, so these have none.
  for (auto [spawned, spawn] : world_.query<PredictedSpawn>()) {
    if (spawn.by == entity && spawn.origin.component == types_.controls->id && spawn.origin.tick <= answer.tick)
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

void WorldPredictor::remove_orphans() {
  for (auto [spawned, spawn] : world_.query<PredictedSpawn>()) {
    if (spawn.origin.component == types_.controls->id && !states_.contains(spawn.by))
      remove_spawn(spawned, RemovalReason::InputDropped);
  }
}

void WorldPredictor::remove_spawn(Entity spawned, RemovalReason reason) {
  if (world_.has<Disconnected>(world_.connection())) reason = RemovalReason::Disconnected;
  WorldAccess::replicator(world_).projection().remove_local_entity(spawned, reason);
}

void WorldPredictor::set_predicted(const Predictor::Part& part) {
  const StateCodec& codec = codecs_.of(part.key.component);
  const Entity entity = entity_of(part.key);
  Registry& registry = WorldAccess::registry(world_);
  Pool& pool = registry.pool(*codec.type().predicted);
  const bool is_new = !pool.contains(entity);
  if (is_new) registry.attach(pool, entity);
  const PredictedParts predicted(world_, entity, codec.type());
  if (is_new) {
    codec.channel().construct(predicted.value);
    codec.channel().construct(predicted.smoothed);
  }
  codec.from_row(part.current.view(), predicted.value);
  codec.from_row(predictor_.smoothed(part), predicted.smoothed);
  *predicted.teleported = part.teleported;
}

void WorldPredictor::release(State& state, Predictor::Key key) {
  Registry& registry = WorldAccess::registry(world_);
  Pool& pool = registry.pool(*codecs_.of(key.component).type().predicted);
  if (pool.contains(entity_of(key))) registry.detach(pool, entity_of(key));
  state.unrounded.erase(key);
}

auto WorldPredictor::forget(States::iterator entry) -> States::iterator {
  auto& [entity, state] = *entry;
  finish_inputs(entity, state, {.tick = UINT64_MAX});
  for (const Predictor::Part& part : state.parts) release(state, part.key);
  return states_.erase(entry);
}

}  // namespace mayfly::detail
