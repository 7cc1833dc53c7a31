#include "client_table.h"
#include "options.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(InputFate::Dropped) == MAYFLY_INPUT_DROPPED);

Seconds seconds_of(double given, Seconds usual, const char* name) {
  return given == 0 ? usual : Seconds(duration_of(given, {}, name));
}

StepContext& running_step(ApiClient& self) {
  StepContext* context = self.latency().context();
  if (context == nullptr) refuse(MAYFLY_ERROR_USAGE, "that is only for a RUN or a REPLAY step");
  return *context;
}

}  // namespace

extern "C" {

mayfly_status mayfly_get_clock(mayfly_client client, const mayfly_clock** clock) {
  return answer(client, clock, [](ApiClient& self) {
    const ServerClock& own = self.client().server_clock();
    return self.memory().copy(mayfly_clock{own.tick_duration().count(), own.present_tick(), own.view_tick(),
                                           own.newest_tick(), own.delay().count(), own.round_trip().count(),
                                           self.latency().corrections(), own.has_jumped()});
  });
}

mayfly_status mayfly_interpolate(mayfly_client client, std::uint32_t component,
                                 const mayfly_interpolation_options* options) {
  return act(client, [&](ApiClient& self) {
    self.require_between_frames("set up interpolation");
    if (component == MAYFLY_ROTATION || component == MAYFLY_PARENT)
      refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "interpolate MAYFLY_POSITION, which brings rotations and parents with it");
    const mayfly_interpolation_options given = read_options(options);
    const InterpolationOptions<Position> usual;
    const Interpolator::Options settings{
        {distance_of(given.teleport_distance, "teleport_distance")},
        seconds_of(given.max_extrapolation, usual.max_extrapolation, "max_extrapolation"),
        seconds_of(given.smoothing, usual.smoothing, "smoothing")};
    self.when_schema_known([&self, component, given, settings] {
      self.latency().interpolate(component, given.with_component, settings, !given.immediate_lifetime);
    });
  });
}

mayfly_status mayfly_delay_events(mayfly_client client, std::uint32_t component, std::uint32_t event) {
  return act(client, [&](ApiClient& self) {
    self.require_between_frames("set up due events");
    self.when_schema_known([&self, component, event] {
      self.latency().delay_events(self.type(DynamicType::Role::Event, component, event));
    });
  });
}

mayfly_status mayfly_due_events(mayfly_client client, std::uint32_t component, std::uint32_t event,
                                mayfly_events* events) {
  return answer_for(
      client, {MAYFLY_ROLE_EVENT, component, event}, events, [](ApiClient& self, const DynamicType& type) {
        return self.memory().list<mayfly_events>(self.latency().due_events(type), [&](const Latency::DueEvent& due) {
          return mayfly_event{self.handle_of(due.entity), self.memory().add_view(type, due.event.payload),
                              due.event.tick};
        });
      });
}

mayfly_status mayfly_predict(mayfly_client client, const mayfly_prediction_options* options) {
  return act(client, [&](ApiClient& self) {
    self.require_between_frames("set up prediction");
    const mayfly_prediction_options given = read_options(not_null(options, "the pointer to the options"));
    if (given.input.role != MAYFLY_ROLE_EVENT) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "an input is a MAYFLY_EVENT()");
    const std::span state = span_of(given.state, given.state_count, "the state");
    const PredictionOptions usual;
    const PredictionOptions settings{seconds_of(given.smoothing, usual.smoothing, "smoothing"),
                                     distance_of(given.snap_distance, "snap_distance"),
                                     seconds_of(given.max_lead, usual.max_lead, "max_lead")};
    self.when_schema_known([&self, input = given.input, ids = std::vector(state.begin(), state.end()), settings] {
      self.latency().predict(input, ids, settings);
    });
    self.latency().expect_prediction();
  });
}

mayfly_status mayfly_next_step(mayfly_client client, const mayfly_step** step) {
  return answer(client, step, [](ApiClient& self) { return self.latency().next_step(); });
}

mayfly_status mayfly_step_write(mayfly_client client, mayfly_entity entity, std::uint32_t component,
                                mayfly_value* value) {
  return answer(client, value, [&](ApiClient& self) {
    const DynamicType& type = self.type(DynamicType::Role::Component, component);
    return self.latency().add_step_value(type, running_step(self).write(self.entity(entity), type.component->state()),
                                         /*is_writable=*/true);
  });
}

mayfly_status mayfly_step_spawn(mayfly_client client, const mayfly_value* components, std::size_t count,
                                mayfly_entity* entity) {
  return offer(client, entity, [&](ApiClient& self) -> mayfly_entity {
    StepContext& step = running_step(self);
    std::vector<DynamicValue> values;
    for (const mayfly_value value : span_of(components, count, "the array of components"))
      values.push_back(self.value_for(value, DynamicType::Role::Component, "mayfly_step_spawn()"));
    if (self.latency().is_replayed_step()) return {};
    const Entity spawned = self.world().create_local();
    for (const DynamicValue& value : values) {
      const ComponentChannel& channel = *value.type().channel;
      Pool& pool = channel.pool();
      if (!pool.contains(spawned)) channel.construct(pool.address(self.registry().attach(pool, spawned)));
      channel.assign(pool.value_of(spawned), value.data());
    }
    step.note_spawn(spawned, values.empty() ? 0 : values.front().type().component_id);
    return self.handle_of(spawned);
  });
}

mayfly_status mayfly_missed_inputs(mayfly_client client, std::uint32_t component, std::uint32_t event,
                                   mayfly_missed_input_list* inputs) {
  return answer_for(
      client, {MAYFLY_ROLE_EVENT, component, event}, inputs, [](ApiClient& self, const DynamicType& type) {
        std::vector<const Latency::MissedInput*> own;
        for (const Latency::MissedInput& missed : self.latency().missed_inputs()) {
          if (missed.type == &type) own.push_back(&missed);
        }
        return self.memory().list<mayfly_missed_input_list>(own, [&](const Latency::MissedInput* missed) {
          return mayfly_missed_input{self.handle_of(missed->entity),
                                     self.memory().add_message(type, missed->input, ValueSlot::Access::ReadOnly),
                                     static_cast<std::int32_t>(missed->fate)};
        });
      });
}
}

}  // namespace mayfly::detail
