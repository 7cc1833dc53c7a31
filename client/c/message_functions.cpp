#include "client_table.h"
#include "options.h"
#include "reactive_lists.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(CommandStatus::Disconnected) == MAYFLY_COMMAND_DISCONNECTED);

std::uint64_t command_key(const DynamicType& type) { return std::uint64_t{type.component_id} << 32U | type.id; }

/// As in C++, a response to an earlier connection's request is dropped.
void send_answer(ApiClient& self, const mayfly_reply_to& to, CommandStatus status, std::string payload,
                 bool is_durable) {
  const auto [route, connection, command] = to.opaque;
  if (connection == 0) refuse(MAYFLY_ERROR_BAD_HANDLE, "that is not the reply_to of a request");
  if (connection == self.connection_serial())
    self.replicator().outbox().answer(route, status, std::move(payload), is_durable);
}

}  // namespace

extern "C" {

mayfly_status mayfly_emit(mayfly_client client, mayfly_entity entity, mayfly_value event,
                          const mayfly_emit_options* options) {
  return act(client, [&](ApiClient& self) {
    const mayfly_emit_options given = read_options(options);
    EmitOptions settings{.echo = given.echo};
    if (given.has_audience) settings.audience.clear();
    for (const char* attribute : span_of(given.audience, given.audience_count, "the audience"))
      settings.audience.emplace_back(not_null(attribute, "an attribute of the audience"));
    const Entity owner = self.entity(entity);
    const DynamicValue value = self.value_for(event, DynamicType::Role::Event, "mayfly_emit()");
    const DynamicType& component = self.type(DynamicType::Role::Component, value.type().component_id);
    self.require_authority(component, owner);
    if (self.world().id_of(owner).value == 0) refuse(MAYFLY_ERROR_USAGE, "a predicted spawn cannot emit an event");
    WorldAccess::emit(self.world(), owner, component.channel->pool(), *value.type().list->key, value.encode_canonical(),
                      settings);
  });
}

mayfly_status mayfly_send_request(mayfly_client client, std::uint64_t target, mayfly_value request,
                                  const mayfly_request_options* options, std::uint64_t* id) {
  return offer(client, id, [&](ApiClient& self) {
    const mayfly_request_options given = read_options(options);
    const DynamicValue value = self.value_for(request, DynamicType::Role::Request, "mayfly_send_request()");
    if (target != 0 && value.type().component_id == 0)
      refuse(MAYFLY_ERROR_INVALID_ARGUMENT, std::string(value.type().name) + " goes to the server, so its target is 0");
    const RequestOptions settings{given.from.handle != 0 ? self.entity(given.from) : Entity{},
                                  duration_of(given.timeout, RequestOptions{}.timeout, "timeout")};
    return static_cast<std::uint64_t>(self.replicator().request(
        {target}, *value.type().list->key, std::make_shared<std::string>(value.encode_canonical()), settings));
  });
}

mayfly_status mayfly_received_responses(mayfly_client client, std::uint32_t component, std::uint32_t command,
                                        mayfly_responses* responses) {
  return answer_for(
      client, {MAYFLY_ROLE_RESPONSE, component, command}, responses, [&](ApiClient& self, const DynamicType& type) {
        const DynamicType& request = self.type(DynamicType::Role::Request, component, command);
        return list_items<mayfly_responses, DynamicResponse>(
            self.memory(), self.registry().pool(*type.list), [&](Entity from, const DynamicResponse& item) {
              return mayfly_response{self.handle_of(from != self.world().connection() ? from : Entity{}),
                                     static_cast<std::uint64_t>(item.id),
                                     static_cast<std::int32_t>(item.status),
                                     lasting(item.message),
                                     self.memory().add_view(type, item.response),
                                     self.memory().add_view(request, item.request)};
            });
      });
}

mayfly_status mayfly_received_requests(mayfly_client client, std::uint32_t component, std::uint32_t command,
                                       mayfly_requests* requests) {
  return answer_for(
      client, {MAYFLY_ROLE_REQUEST, component, command}, requests, [](ApiClient& self, const DynamicType& type) {
        return list_items<mayfly_requests, DynamicRequest>(
            self.memory(), self.registry().pool(*type.list), [&](Entity entity, const DynamicRequest& item) {
              return mayfly_request{self.handle_of(entity),
                                    self.memory().add_view(type, item.payload),
                                    self.to_c(item.caller()),
                                    {{item.route(), self.connection_serial(), command_key(type)}}};
            });
      });
}

mayfly_status mayfly_respond(mayfly_client client, const mayfly_reply_to* to, mayfly_value response, bool is_durable) {
  return act(client, [&](ApiClient& self) {
    const DynamicValue value = self.value_for(response, DynamicType::Role::Response, "mayfly_respond()");
    if (not_null(to, "reply_to")->opaque[2] != command_key(value.type()))
      refuse(MAYFLY_ERROR_BAD_HANDLE, "that is not the reply_to of a request of " + std::string(value.type().name));
    send_answer(self, *to, CommandStatus::Success, value.encode_canonical(), is_durable);
  });
}

mayfly_status mayfly_fail(mayfly_client client, const mayfly_reply_to* to, const char* message) {
  return act(client, [&](ApiClient& self) {
    send_answer(self, *not_null(to, "reply_to"), CommandStatus::ApplicationError, text_of(message),
                /*is_durable=*/false);
  });
}
}

}  // namespace mayfly::detail
