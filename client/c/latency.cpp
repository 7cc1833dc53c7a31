#include "latency.h"

#include <algorithm>

#include "api_client.h"
#include "api_error.h"
#include "reactive_lists.h"

namespace mayfly::detail {
namespace {

using Role = DynamicType::Role;

/// `required` may be null.
ShownType shown_type_of(const DynamicType& type, const DynamicType* required) {
  const Pool* values = &type.channel->pool();
  const Pool* filter = required != nullptr ? &required->channel->pool() : nullptr;
  const auto passes = [filter](const World& world, Entity entity) {
    return world.exists(entity) && (filter == nullptr || filter->contains(entity));
  };
  const auto each_picked = [values, filter, passes](const World& world, const std::function<void(Entity)>& visit) {
    const Pool& smaller = filter != nullptr && filter->slot_count() < values->slot_count() ? *filter : *values;
    for (std::uint32_t slot = 0; slot < smaller.slot_count(); ++slot) {
      const Entity entity = smaller.entity_at(slot);
      if (world.alive(entity) && values->contains(entity) && passes(world, entity)) visit(entity);
    }
  };
  return {&type.component->state(), &type.component->interpolated(), passes, each_picked};
}

std::uint32_t stamp_number_of(const MessageType& input) {
  for (const FieldType& field : input.fields) {
    if (field.name == "stamp" && field.flattens() && field.message->name == "mayfly.InputStamp") return field.number;
  }
  refuse(MAYFLY_ERROR_INVALID_ARGUMENT, input.name + " is not an input: it has no field `mayfly.InputStamp stamp`");
}

}  // namespace

void Latency::interpolate(std::uint32_t component, std::uint32_t with_component, const Interpolator::Options& options,
                          bool delays_lifetime) {
  if (interpolators_.contains(component)) refuse(MAYFLY_ERROR_USAGE, "that component is already interpolated");
  const DynamicType* required = with_component != 0 ? &owner_.type(Role::Component, with_component) : nullptr;
  const auto shown = [&](std::uint32_t id) { return shown_type_of(owner_.type(Role::Component, id), required); };
  WorldInterpolator::Types types{shown(component)};
  if (component == MAYFLY_POSITION) {
    types.rotation = shown(MAYFLY_ROTATION);
    types.parent = shown(MAYFLY_PARENT);
  }
  interpolators_.try_emplace(component, owner_.client(), types, options, delays_lifetime);
}

void Latency::delay_events(const DynamicType& type) {
  delays_.try_emplace(&type, Delay{DueEventQueue<std::string>(owner_.client().server_clock())});
}

void Latency::predict(mayfly_type input, const std::vector<std::uint32_t>& state, const PredictionOptions& options) {
  const DynamicType& type = owner_.type(input);
  if (std::ranges::count(predictions_, &type, &Prediction::input) != 0)
    refuse(MAYFLY_ERROR_USAGE, type.message->name + " is already predicted");
  Prediction prediction{&type, stamp_number_of(*type.message), {}, nullptr};
  WorldPredictor::Types types{&owner_.type(Role::Component, input.component).component->state(), type.list->key, {}};
  for (const std::uint32_t id : state)
    types.state.push_back(&prediction.state.emplace_back(&owner_.type(Role::Component, id))->component->state());
  const auto report = [this, &type](Entity entity, std::string_view bytes, InputFate fate) {
    missed_.push_back({&type, entity, std::string(bytes), fate});
  };
  prediction.predictor = std::make_unique<WorldPredictor>(owner_.client(), std::move(types), report, options);
  predictions_.push_back(std::move(prediction));
}

void Latency::begin_frame() {
  const Frame& frame = owner_.client().scene().frame();
  for (auto& [type, delay] : delays_) {
    delay.queue.begin_frame();
    each_item<DynamicEvent>(owner_.registry().pool(*type->list),
                            [&queue = delay.queue](Entity entity, const DynamicEvent& event) {
                              queue.add(entity, event.tick, event.payload);
                            });
    delay.queue.release(owner_.world(), [&due = delay.due](Entity entity, std::uint64_t tick, std::string payload) {
      due.push_back({entity, {std::move(payload), tick}});
    });
  }
  for (const Prediction& prediction : predictions_) prediction.predictor->acknowledge(frame);
  for (auto& [component, interpolator] : interpolators_) interpolator.begin_frame(frame);
  for (const Prediction& prediction : predictions_) prediction.predictor->begin_update(frame);
  next_ = 0;
  has_drawn_ = false;
  if (predictions_.empty()) draw(frame.dt);
}

const mayfly_step* Latency::next_step() {
  if (!owner_.client().scene().in_frame()) refuse(MAYFLY_ERROR_USAGE, "mayfly_next_step() is for inside a frame");
  owner_.require_no_group();
  if (owner_.schema().model() && predictions_.size() < expected_predictions_)
    refuse(MAYFLY_ERROR_NOT_FOUND, "the options of mayfly_predict() do not fit the server's schema; the log says why");
  finish_step();
  while (next_ < predictions_.size()) {
    const Prediction& prediction = predictions_[next_];
    const std::optional<WorldPredictor::Task> task = prediction.predictor->next();
    if (!task) {
      ++next_;
    } else if (task->is_empty) {
      send_input(prediction, {}, task->stamp);
    } else {
      task_ = task;
      start_step(prediction);
      return &step_;
    }
  }
  if (!has_drawn_) draw(owner_.client().scene().frame().dt);
  return nullptr;
}

bool Latency::end_frame() {
  const bool has_left_a_step = std::exchange(task_, std::nullopt).has_value();
  step_values_.clear();
  missed_.clear();
  for (auto& [type, delay] : delays_) delay.due.clear();
  // A game that takes no steps stops predicting, as it does when it disables a PredictionSystem.
  for (; next_ < predictions_.size(); ++next_) predictions_[next_].predictor->clear();
  // The game may have written since the last draw, and may read before the next frame.
  draw(has_drawn_ ? Seconds{} : owner_.client().scene().frame().dt);
  return !has_left_a_step;
}

void Latency::start_step(const Prediction& prediction) {
  const DynamicType& input = *prediction.input;
  step_input_ = task_->input;
  const bool is_input = !task_->run;
  step_ = {is_input                                 ? MAYFLY_STEP_INPUT
           : task_->run == InputStep::Run::Replayed ? MAYFLY_STEP_REPLAY
                                                    : MAYFLY_STEP_RUN,
           {MAYFLY_ROLE_EVENT, input.component_id, input.id},
           owner_.handle_of(task_->entity),
           add_step_value(input, &step_input_, is_input),
           owner_.client().server_clock().tick_duration().count(),
           {}};
  if (is_input) return;
  step_.state = owner_.memory().list<mayfly_values>(prediction.state, [&](const DynamicType* type) {
    return add_step_value(*type, context()->write(task_->entity, type->component->state()), /*is_writable=*/true);
  });
}

void Latency::finish_step() {
  for (const mayfly_value value : step_values_) owner_.memory().make_stale(value);
  step_values_.clear();
  const std::optional<WorldPredictor::Task> task = std::exchange(task_, std::nullopt);
  if (task && !task->run) send_input(predictions_[next_], step_input_, task->stamp);
}

void Latency::send_input(const Prediction& prediction, std::string input, const InputStamp& stamp) const {
  const DynamicValue value(*prediction.input, &input);
  value.set_payload({*prediction.input, {&prediction.stamp_number, 1}}, mayfly::encode(stamp).value());
  prediction.predictor->send_input(value.encode_canonical());
}

void Latency::draw(Seconds dt) {
  has_drawn_ = true;
  for (auto& [component, interpolator] : interpolators_) {
    interpolator.take_local_values();
    interpolator.draw(dt, 1);
  }
}

bool Latency::is_interpolated(std::uint32_t component) const {
  return interpolators_.contains(
      component == MAYFLY_ROTATION || component == MAYFLY_PARENT ? std::uint32_t{MAYFLY_POSITION} : component);
}

auto Latency::due_events(const DynamicType& type) const -> const std::vector<DueEvent>& {
  const auto found = delays_.find(&type);
  if (found == delays_.end())
    refuse(MAYFLY_ERROR_USAGE, "call mayfly_delay_events() for " + type.message->name + " first");
  return found->second.due;
}

std::uint64_t Latency::corrections() const {
  std::uint64_t count = 0;
  for (const Prediction& prediction : predictions_) count += prediction.predictor->corrections();
  return count;
}

StepContext* Latency::context() const {
  return task_ && task_->run ? &predictions_[next_].predictor->context() : nullptr;
}

mayfly_value Latency::add_step_value(const DynamicType& type, const void* data, bool is_writable) {
  if (data == nullptr) return {};
  const auto access = is_writable ? ValueSlot::Access::Writable : ValueSlot::Access::ReadOnly;
  return step_values_.emplace_back(owner_.memory().add({&type, const_cast<void*>(data), {}, access}));
}

}  // namespace mayfly::detail
