#include "api_client.h"

#include <algorithm>
#include <tuple>

#include "base/then.h"
#include "client/client_access.h"
#include "client/client_world.h"
#include "json/json_codec.h"
#include "log/logger.h"
#include "log_queue.h"
#include "options.h"

namespace mayfly::detail {

ClientEnvironment (*make_client_environment)() = [] { return ClientEnvironment{make_socket_network()}; };

FieldPath path_of(const mayfly_field& field) {
  return {std::begin(field.numbers), std::ranges::find(field.numbers, 0U)};
}

ApiClient::ApiClient(const mayfly_client_options& options) : ApiClient(options, make_client_environment()) {
  if (options.schema.size == 0) {
    ClientAccess::client_world(client_).on_first_schema = std::bind_front(&ApiClient::adopt, this);
    return;
  }
  const auto model = SchemaModel::parse(view_of(options.schema.data, options.schema.size, "schema"));
  if (!model) throw ErrorException(model.error());
  adopt(*model);
}

ApiClient::ApiClient(const mayfly_client_options& options, ClientEnvironment environment)
    : log_(std::make_shared<LogQueue>()),
      client_(ClientAccess::make(DynamicSchema::standard(),
                                 with_log(to_cpp(options), options.quiet, std::move(environment.clock)),
                                 std::move(environment.network))),
      memory_(ClientAccess::options(client_).max_world_bytes) {
  schema_.open(client_);
}

ApiClient::~ApiClient() {
  undo_groups();
  // end_frame() has already ended the frame when it complains of the game's unfinished work.
  if (client_.scene().in_frame()) std::ignore = guard([this] { end_frame(); });
}

ClientOptions ApiClient::with_log(ClientOptions options, bool is_quiet, std::shared_ptr<const Clock> clock) {
  options.logger = is_quiet ? std::make_shared<spdlog::logger>("mayfly") : logger_or_default(nullptr);
  options.logger->sinks().push_back(log_);
  options.loop.clock = std::move(clock);
  return options;
}

void ApiClient::adopt(const std::shared_ptr<const SchemaModel>& model) {
  schema_.adopt(model);
  for (const auto& set_up : std::exchange(waiting_for_schema_, {})) {
    // The game's later calls with the same type fail too.
    if (guard(set_up) != MAYFLY_OK) ClientAccess::options(client_).logger->error("{}", mayfly_last_error());
  }
}

void ApiClient::when_schema_known(std::function<void()> set_up) {
  constexpr std::size_t most_waiting = 4096;
  if (schema_.model()) return set_up();
  if (waiting_for_schema_.size() == most_waiting)
    refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "4,096 settings are waiting for a schema");
  waiting_for_schema_.push_back(std::move(set_up));
}

const mayfly_frame* ApiClient::begin_frame() {
  require_between_frames("begin a frame");
  require_no_group();
  memory_.clear();
  client_.begin_frame();
  latency_.begin_frame();
  collect_room_replies();
  return describe_frame();
}

void ApiClient::end_frame() {
  if (!client_.scene().in_frame())
    refuse(MAYFLY_ERROR_USAGE, "mayfly_end_frame() needs a mayfly_begin_frame() before it");
  const bool had_group = undo_groups();
  bool had_all_steps = true;
  run_then([&] { had_all_steps = latency_.end_frame(); },
           [this] {
             memory_.clear();
             room_replies_.clear();
             client_.end_frame();
           });
  if (had_group) refuse(MAYFLY_ERROR_USAGE, "a group was still open at the end of the frame, and has been undone");
  if (!had_all_steps)
    refuse(MAYFLY_ERROR_USAGE, "the frame ended before mayfly_next_step() gave NULL, so prediction has started afresh");
}

void ApiClient::require_between_frames(const char* action) {
  if (client_.scene().in_frame()) refuse(MAYFLY_ERROR_USAGE, std::string("cannot ") + action + " inside a frame");
}

void ApiClient::require_no_group() {
  if (replicator().groups().is_open()) refuse(MAYFLY_ERROR_USAGE, "a group is open: call mayfly_end_group() first");
}

void ApiClient::require_schema() const {
  if (!schema_.model())
    refuse(MAYFLY_ERROR_NOT_FOUND, "this client has no schema yet: wait for the frame that says `connected`");
}

bool ApiClient::undo_groups() {
  const bool was_open = replicator().groups().is_open();
  while (replicator().groups().is_open()) std::ignore = replicator().end_group(/*stands=*/false);
  return was_open;
}

const mayfly_frame* ApiClient::describe_frame() {
  const Frame& frame = client_.scene().frame();
  const Entity connection = world_.connection();
  const auto* end = world_.find<Disconnected>(connection);
  log_lines_ = log_->take();
  log_views_.clear();
  for (const auto& [level, text] : log_lines_) log_views_.push_back({level, lasting(text)});
  frame_ = {frame.number,
            frame.dt.count(),
            frame.replay,
            world_.has<Connected>(connection),
            world_.has<Synchronized>(connection),
            end != nullptr,
            end != nullptr ? static_cast<std::int32_t>(end->reason) : 0,
            end != nullptr ? lasting(end->message) : mayfly_string{"", 0},
            {log_views_.data(), log_views_.size()}};
  return &frame_;
}

const DynamicType* ApiClient::find_type(Role role, std::uint32_t component, std::uint32_t id) const {
  const DynamicType* found = schema_.find(role, component, id);
  if (found != nullptr || !schema_.model()) return found;
  const std::string owner =
      component != 0 || role == Role::Component ? "component " + std::to_string(component) : "the server";
  const std::string member = (role == Role::Event ? "event " : "command ") + std::to_string(id) + " of ";
  refuse(MAYFLY_ERROR_NOT_FOUND, "the schema has no " + (role == Role::Component ? "" : member) + owner);
}

const DynamicType& ApiClient::type(Role role, std::uint32_t component, std::uint32_t id) const {
  const DynamicType* found = find_type(role, component, id);
  if (found == nullptr) require_schema();
  return *found;
}

const DynamicType& ApiClient::type(mayfly_type type) const {
  if (type.role < MAYFLY_ROLE_COMPONENT || type.role > MAYFLY_ROLE_RESPONSE)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT,
           "make a type with MAYFLY_COMPONENT, MAYFLY_EVENT, MAYFLY_REQUEST or MAYFLY_RESPONSE");
  return this->type(static_cast<Role>(type.role), type.component, type.id);
}

const JsonCodec& ApiClient::json_for(const DynamicType& type) {
  for (const bool is_games : {true, false}) {
    const auto& model = is_games ? schema_.model() : SchemaAccess::model(DynamicSchema::standard());
    if (!model || model->find_message(type.message->name) == nullptr) continue;
    std::unique_ptr<JsonCodec>& codec = is_games ? json_ : standard_json_;
    if (!codec) codec = std::make_unique<JsonCodec>(model);
    return *codec;
  }
  refuse(MAYFLY_ERROR_INVALID_ARGUMENT, type.message->name + " has no JSON of its own");
}

Entity ApiClient::any_entity(mayfly_entity handle) const {
  if (handle.handle == 0) return {};
  return {static_cast<std::uint32_t>(handle.handle), static_cast<std::uint32_t>(handle.handle >> 32U) ^ entity_mask_};
}

Entity ApiClient::entity(mayfly_entity handle) const {
  const Entity entity = any_entity(handle);
  if (!world_.exists(entity) || entity == world_.connection())
    refuse(MAYFLY_ERROR_BAD_HANDLE, "that entity is null, stale or another client's");
  return entity;
}

void ApiClient::check_writable(const ValueSlot& slot) {
  if (slot.access == ValueSlot::Access::Writable) return;
  if (slot.access != ValueSlot::Access::Component)
    refuse(MAYFLY_ERROR_USAGE, "that " + slot.type->message->name + " is read-only");
  require_authority(*slot.type, slot.owner);
}

void ApiClient::require_authority(const DynamicType& component, Entity entity) const {
  if (component.component->state().has_authority(world_, entity)) return;
  refuse(MAYFLY_ERROR_NO_AUTHORITY, "this client has no authority over " + component.message->name + " of entity " +
                                        std::to_string(world_.id_of(entity).value));
}

DynamicValue ApiClient::open_for_writing(const ValueSlot& slot) {
  check_writable(slot);
  if (slot.access != ValueSlot::Access::Component) return slot.view();
  return {*slot.type, slot.type->component->state().write(world_, slot.owner)};
}

DynamicValue ApiClient::value_for(mayfly_value value, Role role, const char* function) {
  const ValueSlot slot = memory_.find(value);
  if (slot.type->role != role)
    refuse(MAYFLY_ERROR_BAD_HANDLE, "that " + slot.type->message->name + " is the wrong kind of value for " + function);
  return slot.view();
}

mayfly_identity ApiClient::to_c(const Identity& identity) {
  const auto copy = [this](const std::string& text) { return memory_.string(text); };
  return {copy(identity.name), memory_.list<mayfly_strings>(identity.attributes, copy)};
}

mayfly_room ApiClient::to_c(const RoomInfo& room) {
  const auto properties = memory_.list<mayfly_properties>(room.properties, [this](const auto& property) {
    const auto& [name, value] = property;
    return mayfly_property{memory_.string(name).data,
                           value.text() != nullptr ? memory_.string(*value.text()).data : nullptr,
                           value.number() != nullptr ? *value.number() : 0};
  });
  return {memory_.string(room.name),
          memory_.string(room.type),
          memory_.string(room.code),
          properties,
          room.seats,
          room.taken,
          room.spectators,
          room.is_locked};
}

std::uint32_t ApiClient::connection_serial() {
  if (outbox_.expired()) {
    outbox_ = replicator().watch_outbox();
    connection_serial_ = next_serial();
  }
  return connection_serial_;
}

std::uint64_t ApiClient::await_room_reply(std::function<std::optional<RoomReply>()> poll) {
  return room_requests_.emplace_back(++last_room_request_, std::move(poll)).first;
}

void ApiClient::collect_room_replies() {
  std::erase_if(room_requests_, [this](const auto& request) {
    std::optional<RoomReply> reply = request.second();
    if (reply) room_replies_.emplace_back(std::move(*reply)).id = request.first;
    return reply.has_value();
  });
}

}  // namespace mayfly::detail
