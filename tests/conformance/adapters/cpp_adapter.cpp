#include "conformance/adapters/cpp_adapter.h"

#include "client/client_access.h"
#include "mayfly/interpolation.h"
#include "mayfly/parents.h"
#include "mayfly/prediction.h"
#include "support/log.h"

namespace mayfly::conformance {
namespace {

using std::chrono::milliseconds;

struct GroupAborted {};

template <Message T>
T value_of(const std::string& word) {
  return decode<T>(from_word(word)).value();
}

/// Calls `visit(T{}, name)` for each component that the cases use.
void each_component(const auto& visit) {
  visit(Position{}, "mayfly.Position");
  visit(Metadata{}, "mayfly.Metadata");
  visit(Parent{}, "mayfly.Parent");
  visit(game::Health{}, "game.Health");
  visit(game::Bag{}, "game.Bag");
  visit(game::Exact{}, "game.Exact");
  visit(suite::Assorted{}, "suite.Assorted");
}

/// The numbers of the members that are set, where the first has the number 1.
std::string numbers_of(const auto&... members) {
  std::string list;
  int number = 0;
  ((++number, list += members ? std::to_string(number) + "," : ""), ...);
  return list;
}

std::string changed(const Update<Position>& u) { return numbers_of(u.x, u.y, u.z); }
std::string changed(const Update<Metadata>& u) { return numbers_of(u.type, u.name); }
std::string changed(const Update<Parent>& u) { return numbers_of(u.entity, u.offset, u.rotation, u.own_position); }
std::string changed(const Update<game::Health>& u) { return numbers_of(u.current, u.maximum, u.shield); }
std::string changed(const Update<game::Exact>& u) { return numbers_of(u.narrow, u.wide, u.large); }
std::string changed(const Update<game::Bag>& u) {
  return numbers_of(u.label, u.open, u.slots, u.items, u.lock, u.owner, u.owner);
}
std::string changed(const Update<suite::Assorted>& u) {
  return numbers_of(u.wide, u.bits, u.mood, u.partner, u.home, u.route, u.marks, u.data, u.goal);
}

std::string identity_words(const Identity& identity) {
  std::string words = to_word(identity.name);
  for (const std::string& attribute : identity.attributes) words += " " + to_word(attribute);
  return words;
}

std::string position_words(const Position& at) { return fmt::format("{} {} {}", at.x, at.y, at.z); }

EmitOptions emit_options(const std::string& echo, std::string audience) {
  EmitOptions options{.echo = echo == "echo"};
  if (audience == "all") return options;
  std::ranges::replace(audience, ',', ' ');
  options.audience = words_of(audience.substr(audience.find(':') + 1));
  return options;
}

}  // namespace

void CppAdapter::execute(const std::string& line) {
  const Words words = words_of(line);
  try {
    if (words.at(0) == "create") return create(words);
    if (!network_->execute(words) && !control_client(words) && !change_world(words) && !use_commands(words))
      throw std::invalid_argument("unknown line: " + line);
  } catch (const UsageError&) {
    print("refused");
  }
}

const std::string& CppAdapter::label(Entity entity) {
  const auto [entry, is_new] = labels_.try_emplace(entity);
  if (!is_new) return entry->second;
  const std::string id = entry->second = std::to_string(world().id_of(entity).value);
  for (int count = 2; !entities_.emplace(entry->second, entity).second; ++count)
    entry->second = id + "." + std::to_string(count);
  return entry->second;
}

void CppAdapter::create(const Words& words) {
  requests_.clear();
  client_.reset();
  labels_.clear();
  entities_.clear();
  interpolates_ = false;
  input_count_ = 0;
  network_.emplace(out_);
  ClientOptions options{.url = "tcp://127.0.0.1:1", .logger = Log::silent()};
  options.loop.clock = network_->make_clock();
  options.timeout = milliseconds{std::stoi(words.at(1))};
  options.reconnect_for = milliseconds{std::stoi(words.at(2))};
  options.max_message_bytes = std::stoul(words.at(3));
  options.max_world_bytes = std::stoul(words.at(4));
  // NOLINTNEXTLINE(modernize-make-unique): a Client cannot be moved
  client_.reset(new Client(detail::ClientAccess::make(suite::schema(), options, network_->make_network())));
}

bool CppAdapter::control_client(const Words& words) {
  const std::string& verb = words[0];
  if (verb == "connect") {
    client_->connect("tcp://127.0.0.1:1", from_word(words.at(1))).value();
  } else if (verb == "join") {
    client_->join(RoomRequest{.name = from_word(words.at(1))}).value();
  } else if (verb == "disconnect") {
    client_->disconnect();
  } else if (verb == "begin") {
    client_->begin_frame();
    print_connection();
    print_frame();
    print_screen();
  } else if (verb == "end") {
    client_->end_frame();
  } else if (verb == "interpolate") {
    const InterpolationOptions<Position> options{.teleports = {.farther_than = std::stod(words.at(1))}};
    client_->scene().add_system<InterpolationSystem<Position>>(*client_, options);
    client_->scene().add_system<DueEventSystem<game::Damaged>>(*client_);
    interpolates_ = true;
  } else if (verb == "predict") {
    predict(std::stod(words.at(1)));
  } else {
    return false;
  }
  return true;
}

bool CppAdapter::change_world(const Words& words) {
  const std::string& verb = words[0];
  const auto entity = [&] { return entities_.at(words.at(1)); };
  if (verb == "write" || verb == "delay" || verb == "release") {
    each_component([&]<class T>(T /*type*/, const char* name) {
      if (words.at(2) != name) return;
      if (verb == "write") world().write<T>(entity()) = value_of<T>(words.at(3));
      if (verb == "delay") world().delay_handover<T>(entity());
      if (verb == "release") world().release_authority<T>(entity());
    });
  } else if (verb == "emit") {
    const EmitOptions options = emit_options(words.at(3), words.at(4));
    words[2] == "game.Damaged" ? world().emit(entity(), value_of<game::Damaged>(words.at(5)), options)
                               : world().emit(entity(), value_of<suite::Sparked>(words.at(5)), options);
  } else if (verb == "group") {
    run_group();
  } else if (verb == "check") {
    print("handle", words[1], world().alive(entity()) ? "alive" : world().exists(entity()) ? "removed" : "stale");
  } else if (verb == "locate") {
    const std::optional<WorldPose> pose = world_pose(world(), entity());
    print("pose", words[1], pose ? position_words(pose->position) : "");
  } else {
    return false;
  }
  return true;
}

bool CppAdapter::use_commands(const Words& words) {
  const std::string& verb = words[0];
  if (verb == "request") {
    const RequestOptions options{.timeout = milliseconds{std::stoi(words.at(3))}};
    const auto payload = value_of<game::Amount>(words.at(4));
    words[2] == "game.Commands.Ping" ? world().request<game::Ping>(payload, options)
                                     : world().request<game::Heal>(EntityId{std::stoull(words[1])}, payload, options);
  } else if (verb == "respond") {
    requests_.at(std::stoi(words.at(1))).respond(value_of<game::Amount>(words.at(3)));
  } else if (verb == "fail") {
    requests_.at(std::stoi(words.at(1))).fail(from_word(words.at(2)));
  } else {
    return false;
  }
  return true;
}

void CppAdapter::run_group() {
  try {
    world().atomically([this] {
      for (std::string line; (line = next_line_().value()) != "commit";) {
        if (line == "abort") throw GroupAborted{};
        execute(line);
      }
    });
  } catch (const GroupAborted&) {  // NOLINT(bugprone-empty-catch): it was thrown to undo the group
  }
}

void CppAdapter::predict(double distance) {
  const auto pilot = [this, distance](World& /*world*/, Entity /*entity*/) {
    ++input_count_;
    return suite::Nudge{.distance = distance};
  };
  const auto step = [](const InputStep& /*step*/, const suite::Nudge& input, Position& at) { at.x += input.distance; };
  client_->scene().add_system<PredictionSystem<suite::Nudge, Position>>(*client_, pilot, step);
}

void CppAdapter::print_connection() {
  const Entity connection = world().connection();
  print("state", static_cast<int>(client_->state()));
  if (world().has<Connected>(connection)) print("connected");
  if (world().has<Synchronized>(connection)) print("synchronized");
  if (const auto* end = world().find<Disconnected>(connection))
    print("disconnected", static_cast<int>(end->reason), to_word(end->message));
  if (client_->state() < ClientState::Connected) return;
  print("identity", identity_words(world().get<Connection>(connection).identity));
  if (const RoomInfo* room = client_->room()) print("room", to_word(room->name));
}

void CppAdapter::print_frame() {
  for (const auto& [entity, removed] : world().query<EntityRemoved>())
    print("entity-removed", label(entity), static_cast<int>(removed.reason));
  for (const auto& [entity] : world().query<With<EntityAdded>>()) print("entity-added", label(entity));
  each_component([this]<class T>(T /*type*/, const char* name) { print_component<T>(name); });
  print_events<game::Damaged>("game.Damaged");
  print_events<suite::Sparked>("suite.Sparked");
  for (const auto& [entity, requests] : world().query<CommandRequests<game::Heal>>()) {
    for (const auto& request : requests) {
      requests_.insert_or_assign(request.payload.value, request);
      print("requested", label(entity), "game.Commands.Heal", to_word(request.caller().name), to_word(request.payload));
    }
  }
  print_responses<game::Heal>("game.Commands.Heal");
  print_responses<game::Ping>("game.Commands.Ping");
}

template <Component T>
void CppAdapter::print_component(const char* name) {
  for (const auto& [entity, removed] : world().query<ComponentRemoved<T>>())
    print("component-removed", label(entity), name, to_word(removed.last_value));
  for (const auto& [entity] : world().query<With<ComponentAdded<T>>>()) print("component-added", label(entity), name);
  for (const auto& [entity, updates] : world().query<ReceivedUpdates<T>>()) {
    for (const Update<T>& update : updates) {
      T value{};
      apply_update(update, value);
      print("update", label(entity), name, update.server_tick, changed(update) + "0", to_word(value));
    }
  }
  for (const auto& [entity, changes] : world().query<AuthorityChanges<T>>()) {
    for (const Authority authority : changes) print("authority", label(entity), name, static_cast<int>(authority));
  }
  for (const auto& [entity, value] : world().query<T>())
    print("value", label(entity), name, static_cast<int>(world().authority<T>(entity)), to_word(value));
  for (const auto& [entity] : world().query<With<EntityRemoved>>()) {
    if (const T* value = world().find<T>(entity)) print("last-value", label(entity), name, to_word(*value));
  }
}

template <Event E>
void CppAdapter::print_events(const char* name) {
  for (const auto& [entity, events, ticks] : world().query<ReceivedEvents<E>, EventTicks<E>>()) {
    for (std::size_t index = 0; index < events.size(); ++index)
      print("event", label(entity), name, ticks[index], to_word(events[index]));
  }
}

template <Command C>
void CppAdapter::print_responses(const char* name) {
  for (const auto& [entity, responses] : world().query<CommandResponses<C>>()) {
    for (const auto& response : responses) {
      print("response", name, static_cast<int>(response.status), to_word(response.request), to_word(response.response),
            to_word(response.message));
    }
  }
}

void CppAdapter::print_screen() {
  for (const auto& [entity, predicted] : world().query<Predicted<Position>>())
    print("predicted", label(entity), input_count_, fmt::format("{}", predicted.value.x));
  for (const auto& [entity, inputs] : world().query<MissedInputs<suite::Nudge>>()) {
    for (const auto& input : inputs) print("missed", label(entity), static_cast<int>(input.fate));
  }
  if (!interpolates_) return;
  print("view", fmt::format("{}", client_->server_clock().view_tick()));
  for (const auto& [entity, shown] : world().query<Interpolated<Position>>())
    print("drawn", label(entity), position_words(shown.value));
  for (const auto& [entity, events] : world().query<DueEvents<game::Damaged>>()) {
    for (const game::Damaged& event : events) print("due", label(entity), event.amount);
  }
}

}  // namespace mayfly::conformance
