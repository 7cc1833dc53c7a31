// A sequence of calls of the C API, with handles that are good, stale, another client's or made up, against a running
// server. In another form, the client takes its schema and its ticks from the input.

#include <array>
#include <cmath>

#include "client/c/stage.h"
#include "fuzz/fuzz.h"
#include "fuzz/stage.h"
#include "mayfly/inputs.h"
#include "mayfly/mayfly.h"
#include "nudge.mayfly.h"
#include "support/framed.h"
#include "support/raw_client.h"
#include "support/seeds.h"

namespace mayfly::fuzz {
namespace {

/// Reads each call and its arguments from the input.
class Caller {
 public:
  Caller(std::string_view input, std::string url, std::function<void()> tick)
      : input_(input), url_(std::move(url)), tick_(std::move(tick)) {
    for (mayfly_client& client : clients_) create(client);
  }
  Caller(const Caller&) = delete;
  ~Caller() {
    for (const mayfly_client client : clients_) mayfly_destroy(client);
  }

  void run() {
    for (int count = 0; count < 300 && !input_.empty(); ++count) {
      const std::uint8_t choice = byte();
      client_ = clients_[choice >> 7U];
      const mayfly_status status = choice % 128 < 12    ? next_frame()
                                   : choice % 128 < 64  ? use_values()
                                   : choice % 128 < 104 ? use_world()
                                                        : use_client();
      require(status != MAYFLY_ERROR_INTERNAL && status != MAYFLY_ERROR_OUT_OF_MEMORY, mayfly_last_error());
    }
  }

  /// Reads all that the client has.
  mayfly_status next_frame() {
    mayfly_end_frame(client_);
    tick_();
    const mayfly_status status = mayfly_begin_frame(client_, nullptr);
    mayfly_type_infos types;
    mayfly_list_types(client_, &types);
    types_.clear();
    for (const mayfly_type_info& info : std::span(types.items, types.count)) {
      const auto [role, component, id] = types_.emplace_back(info.type);
      if (role == MAYFLY_ROLE_COMPONENT) {
        collect(mayfly_query, component, std::int32_t{MAYFLY_LATEST});
        collect(mayfly_received_updates, component);
        collect(mayfly_removed_components, component);
      }
      if (role == MAYFLY_ROLE_EVENT) collect(mayfly_received_events, component, id);
      if (role == MAYFLY_ROLE_REQUEST) collect(mayfly_received_requests, component, id);
    }
    return status;
  }

 private:
  /// Keeps the handles in the array that a function returns.
  template <class Array>
  mayfly_status keep(mayfly_status status, const Array& array) {
    for (const auto& item : std::span(array.items, array.count)) {
      if constexpr (requires { item.entity; }) entities_.push_back(item.entity);
      if constexpr (requires { item.value; }) values_.push_back(item.value);
      if constexpr (requires { item.response; }) values_.push_back(item.response);
      if constexpr (requires { item.scalars; }) values_.push_back(item);
      if constexpr (requires { item.reply_to; }) reply_to_ = item.reply_to;
    }
    return status;
  }
  template <class... Parameters, class... Arguments>
  mayfly_status collect(mayfly_status (*function)(Parameters...), Arguments... arguments) {
    std::remove_pointer_t<std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>> result;
    const mayfly_status status = function(client_, arguments..., &result);
    if constexpr (requires { result.items; }) keep(status, result);
    if constexpr (requires { result.scalars; }) values_.push_back(result);
    if constexpr (requires { result.data; })
      require(result.data == nullptr || result.data[result.size] == 0, "a string ends with 0");
    return status;
  }

  std::uint8_t byte() { return take_byte(input_); }
  bool flag() { return byte() % 2 != 0; }
  std::string text() {
    const std::string_view part = input_.substr(0, byte() % 48);
    input_.remove_prefix(std::min(part.size(), input_.size()));
    return std::string(part);
  }
  double number() {
    constexpr std::array special{0.0, -1.0, 0.004, 1e300, -1e19, double{NAN}, double{INFINITY}, 4294967296.0};
    const std::uint8_t choice = byte();
    return choice < 64 ? special[choice % special.size()] : choice - 128;
  }
  /// Mostly a recent one.
  template <class Handle>
  Handle pick(const std::vector<Handle>& handles) {
    const std::uint8_t choice = byte();
    Handle handle = handles.empty()
                        ? Handle{}
                        : handles[handles.size() - 1 - (choice < 128 ? choice % 4 : choice) % handles.size()];
    if (choice >= 250) handle.handle += byte();
    return handle;
  }
  mayfly_value value() { return pick(values_); }
  mayfly_entity entity() { return pick(entities_); }
  mayfly_type type() {
    const std::uint8_t choice = byte();
    if (choice >= 240 || types_.empty()) return {byte() % 6, byte() % 2 * 1000U + byte() % 10, byte() % 3U};
    return types_[types_.size() - 1 - (choice < 128 ? choice % 10 : choice) % types_.size()];
  }
  std::uint32_t component() { return type().component; }
  mayfly_field field() {
    const std::uint8_t choice = byte();
    return {{choice % 8U, choice >= 192 ? byte() % 5U : 0, choice >= 240 ? byte() % 4U : 0}};
  }

  void create(mayfly_client& client) {
    const std::string name = &client == clients_.data() ? "ann worker" : "bob";
    const mayfly_client_options options{.size = sizeof options,
                                        .url = url_.c_str(),
                                        .join_payload = {name.data(), name.size()},
                                        .quiet = true,
                                        .max_list_entries = 500,
                                        .max_world_bytes = 1U << 22U};
    require(mayfly_create(&options, &client) == MAYFLY_OK && mayfly_connect(client, nullptr, nullptr) == MAYFLY_OK,
            "a client is made");
    client_ = client;
  }

  mayfly_status use_values();
  mayfly_status use_world();
  mayfly_status use_client();
  mayfly_status take_step();

  std::string_view input_;
  std::string url_;
  std::function<void()> tick_;
  std::array<mayfly_client, 2> clients_{};
  mayfly_client client_{};
  std::vector<mayfly_type> types_;
  std::vector<mayfly_entity> entities_;
  std::vector<mayfly_value> values_;
  mayfly_reply_to reply_to_{};
};

// Arguments are read first, since the order in which a call evaluates them is not specified.
mayfly_status Caller::use_values() {
  const mayfly_value first = value();
  const mayfly_field at = field();
  std::array<double, 4> column{1, 2, 3, 4};
  switch (const std::uint8_t choice = byte(); choice % 24) {
    case 0:
      return collect(mayfly_new_value, type());
    case 1:
      return collect(mayfly_get_double, first, at);
    case 2:
      return collect(mayfly_get_int64, first, at);
    case 3:
      return collect(mayfly_get_uint64, first, at);
    case 4:
      return mayfly_set_double(client_, first, at, number());
    case 5:
      return mayfly_set_int64(client_, first, at, byte() - 128);
    case 6:
      return mayfly_set_uint64(client_, first, at, std::uint64_t{1} << byte() % 64);
    case 7:
      return collect(mayfly_get_string, first, at);
    case 8: {
      const std::string bytes = text();
      return choice < 128 ? mayfly_set_string(client_, first, at, bytes.data(), bytes.size())
                          : mayfly_set_scalars(client_, first, bytes.data(), bytes.size());
    }
    case 9:
      return collect(mayfly_get_message, first, at);
    case 10:
      return mayfly_set_message(client_, first, at, value());
    case 11:
      return collect(mayfly_get_items, first, at);
    case 12: {
      const std::array parts{value(), value()};
      return mayfly_set_items(client_, first, at, parts.data(), byte() % 3);
    }
    case 13:
      return collect(mayfly_new_item, first, at);
    case 14:
      return collect(mayfly_has_field, first, at);
    case 15:
      return mayfly_clear_field(client_, first, at);
    case 16:
      return collect(choice < 128 ? mayfly_get_protobuf : mayfly_get_blobs, first);
    case 17: {
      const std::string bytes = text();
      return mayfly_set_protobuf(client_, first, bytes.data(), bytes.size());
    }
    case 18: {
      mayfly_string json;
      return mayfly_get_json(client_, first, &json) == MAYFLY_OK ? mayfly_set_json(client_, value(), json.data)
                                                                 : MAYFLY_OK;
    }
    case 19:
      return mayfly_set_json(client_, first, text().c_str());
    case 20:
      return mayfly_get_column(client_, first, choice / 24 % 5, at, byte() % 8, column.data(), sizeof(double));
    case 21:
      return mayfly_set_column(client_, first, choice / 24 % 5, at, byte() % 8, column.data(), sizeof(double));
    case 22:
      return collect(mayfly_has_changed, first, at.numbers[0]);
    default:
      return collect(mayfly_list_fields, type(), at);
  }
}

mayfly_status Caller::use_world() {
  const mayfly_entity target = entity();
  const mayfly_type ids = type();
  const mayfly_request_options soon{sizeof soon, target, 0.05};
  const mayfly_emit_options echo{.size = sizeof echo, .has_audience = ids.id == 2, .echo = true};
  switch (const std::uint8_t choice = byte(); choice % 20) {
    case 0:
      return collect(mayfly_query, ids.component, std::int32_t{byte() % 5});
    case 1:
      return collect(mayfly_get, target, ids.component, std::int32_t{byte() % 5});
    case 2:
      return collect(mayfly_get_pose, target);
    case 3:
      return collect(mayfly_get_checksum);
    case 4:
      return collect(mayfly_get_authority, target, ids.component);
    case 5:
      return mayfly_delay_handover(client_, target, ids.component, flag());
    case 6:
      return mayfly_begin_group(client_);
    case 7:
    case 8:
      return mayfly_end_group(client_, flag());
    case 9:
      return collect(mayfly_added_components, ids.component);
    case 10:
      return collect(mayfly_removed_entities);
    case 11:
      return collect(mayfly_changed_authority, ids.component);
    case 12:
      return mayfly_emit(client_, target, value(), &echo);
    case 13:
      return mayfly_send_request(client_, choice / 20, value(), choice < 128 ? &soon : nullptr, nullptr);
    case 14:
      return collect(mayfly_received_responses, ids.component, ids.id);
    case 15:
      return mayfly_respond(client_, &reply_to_, value(), choice < 64);
    case 16:
      return mayfly_fail(client_, &reply_to_, text().c_str());
    case 17:
      return collect(mayfly_step_write, target, ids.component);
    case 18: {
      const std::array parts{value(), value()};
      return mayfly_step_spawn(client_, parts.data(), byte() % 3, &entities_.emplace_back());
    }
    default:
      return take_step();
  }
}

mayfly_status Caller::take_step() {
  const mayfly_step* step = nullptr;
  const mayfly_status status = mayfly_next_step(client_, &step);
  if (step != nullptr) values_.push_back(step->input);
  return step != nullptr ? keep(status, step->state) : status;
}

mayfly_status Caller::use_client() {
  const mayfly_type ids = type();
  const std::array state{component(), std::uint32_t{MAYFLY_POSITION}};
  switch (const std::uint8_t choice = byte(); choice % 18) {
    case 0:
      return mayfly_disconnect(client_);
    case 1:
      return mayfly_connect(client_, nullptr, nullptr);
    case 2:
      return mayfly_drain(client_);
    case 3: {
      mayfly_client& slot = clients_[flag() ? 1 : 0];
      mayfly_destroy(slot);
      if (choice < 200) create(slot);
      return MAYFLY_OK;
    }
    case 4:
      return mayfly_end_frame(client_);
    case 5:
      return collect(mayfly_get_connection);
    case 6:
      return mayfly_poll_only(client_, ids.component);
    case 7: {
      const mayfly_interpolation_options options{
          sizeof options, choice < 128 ? 0 : state[0], flag(), number(), number(), number()};
      mayfly_end_frame(client_);
      return mayfly_interpolate(client_, ids.component, choice % 2 == 0 ? &options : nullptr);
    }
    case 8:
      return mayfly_end_frame(client_), mayfly_delay_events(client_, ids.component, ids.id);
    case 9:
      return collect(mayfly_due_events, ids.component, ids.id);
    case 10: {
      const mayfly_prediction_options options{sizeof options, choice < 200 ? MAYFLY_EVENT(1001, 2) : ids, state.data(),
                                              2};
      mayfly_end_frame(client_);
      return mayfly_predict(client_, &options);
    }
    case 11:
      return collect(mayfly_missed_inputs, ids.component, ids.id);
    case 12:
      return collect(mayfly_get_clock);
    case 13:
      return collect(mayfly_find_type, text().c_str());
    case 14:
      return collect(mayfly_find_field, ids, text().c_str());
    case 15:
      return collect(mayfly_room_replies);
    case 16: {
      const std::string name = text();
      const mayfly_room_request room{.size = sizeof room, .name = name.c_str(), .create = byte() % 4};
      return choice < 128 ? mayfly_reserve_seats(client_, &room, nullptr) : mayfly_join(client_, &room, nullptr);
    }
    default:
      return take_step();
  }
}

enum Form : std::uint8_t { Calls, SchemaTicksAndCalls };

void call_against_a_server(std::string_view input) {
  Stage stage(nudge::schema(), quiet_server());
  stage.server.scene().add_system<InputSystem<nudge::Nudge, Position>>(
      stage.server, [](const InputStep& step, const nudge::Nudge& input, Position& position) {
        position.x += input.distance;
        if (input.distance > 1) step.spawn(game::Exact{});
      });
  int frame = 0;
  Caller(input, stage.server.url(), [&] {
    if (const Entity ann = stage.connection_of("ann"); ann && frame < 12) direct(stage.world, ann, frame++);
    stage.rig.tick();
  }).run();
}

/// The parts are the schema, the calls, and then ticks.
void call_against_the_input(const std::vector<std::string_view>& parts) {
  if (parts.size() < 2) return;
  Stage stage(nudge::schema(), quiet_server());
  const std::unique_ptr<detail::Network> machine = detail::add_machine(stage.rig);
  wire::Welcome welcome;
  welcome.set_protocol_version(detail::protocol_version);
  welcome.set_descriptors(std::string(parts[0]));
  std::vector<std::shared_ptr<detail::Link>> links;
  const auto listener = machine->listen({"tcp", "127.0.0.1", 1}, [&](const auto& link) {
    links.emplace_back(link)->output.append(std::string(detail::preamble) +
                                            framed(detail::MessageKind::Welcome, welcome.SerializeAsString()));
  });
  std::size_t next = 2;
  Caller(parts[1], "tcp://127.0.0.1:1", [&] {
    machine->poll();
    for (const auto& link : links) {
      if (next < parts.size()) link->output.append(framed(detail::MessageKind::Tick, std::string(parts[next])));
      link->flush();
    }
    ++next;
  }).run();
}

}  // namespace

std::vector<std::string> examples() {
  testing::Rig rig(nudge::schema(), quiet_server());
  RawClient client(rig);
  const Entity connection = client.join("ann");
  for (int frame = 0; frame < 6; ++frame) {
    direct(rig.server().world(), connection, frame);
    client.tick();
  }
  std::string ticks;
  for (const wire::Tick& tick : client.ticks) ticks += std::string(separator) + tick.SerializeAsString();

  std::vector<std::string> made;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    // Some frames, and in every other example a prediction.
    std::string calls = std::string(4, '\0') + (seed % 2 == 0 ? std::string("\x70\x09\x09\x0A\x00", 5) : "");
    while (calls.size() < 600) calls += static_cast<char>(dice.bits() % (dice.one_in(4) ? 256 : 104));
    made.push_back(static_cast<char>(Calls) + calls);
    if (seed < 4)
      made.push_back(static_cast<char>(SchemaTicksAndCalls) + client.welcome.descriptors() + std::string(separator) +
                     calls + ticks);
  }
  return made;
}

void try_input(std::string_view input) {
  take_byte(input) % 2 == Calls ? call_against_a_server(input) : call_against_the_input(parts_of(input));
}

}  // namespace mayfly::fuzz
