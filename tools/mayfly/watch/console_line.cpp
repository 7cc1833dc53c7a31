#include "console_line.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "mayfly/reactive/commands.h"
#include "protocol/blob_change.h"
#include "schema/row_codec.h"
#include "schema/wire.h"

namespace mayfly::tool {
namespace {

using detail::Json;
using detail::JsonError;
using detail::NamedType;
using detail::TypeKind;
using detail::within;

class Composer {
 public:
  Composer(const LineContext& context, const Json& line, std::uint64_t line_number)
      : codec_(context.codec),
        replica_(context.replica.rows()),
        held_rows_(context.replica.held_rows()),
        requests_(context.requests),
        line_(line),
        line_number_(line_number) {}

  wire::PeerFrame compose() && {
    using Operation = std::pair<std::string_view, void (Composer::*)()>;
    constexpr std::array operations{Operation{"create", &Composer::create}, Operation{"update", &Composer::update},
                                    Operation{"emit", &Composer::emit},     Operation{"request", &Composer::request},
                                    Operation{"answer", &Composer::answer}, Operation{"query", &Composer::query},
                                    Operation{"delete", &Composer::remove}};
    detail::expect_object(line_);
    const Json& name = detail::expect_member(line_, "op");
    const auto* operation = std::ranges::find(operations, detail::scalar_text(name), &Operation::first);
    if (operation == operations.end()) {
      within("op", [&] { detail::mismatch(name, "create, update, emit, request, answer, query or delete"); });
    }
    (this->*operation->second)();
    return std::move(frame_);
  }

 private:
  void create() {
    detail::expect_object(line_, {"op", "components", "id", "tied_to", "timeout_ms"});
    const Json& components = detail::expect_member(line_, "components");
    // Validate here first, so that errors read as in a world file, without the path inside the request.
    std::ignore = codec_.read_components(components);
    Json value{{"entity", {{"components", components}}}};
    if (line_.contains("id")) value["id"] = entity_id("id");
    call_world("CreateEntity", value, {"op", "components", "id", "timeout_ms"});
  }

  void remove() {
    detail::expect_object(line_, {"op", "entity", "timeout_ms"});
    call_world("DeleteEntity", entity_id("entity"), {"op", "entity", "timeout_ms"});
  }

  void query() {
    detail::expect_object(line_, {"op", "constraint", "components", "count_only", "timeout_ms"});
    call_world("QueryEntities", Json::object(), {"op", "timeout_ms"});
  }

  void request() {
    detail::expect_object(line_, {"op", "entity", "type", "value", "timeout_ms"});
    const NamedType type = named(TypeKind::Command);
    if (const Json* entity = detail::find_member(line_, "entity");
        type.component_id == 0 && entity && !entity->is_null()) {
      throw JsonError(entity, "entity: the server answers this command, so it has no target");
    }
    const detail::CommandType& command = *codec_.model().find_command(type.component_id, type.id);
    add_request(type, type.component_id != 0 ? positive("entity") : 0, payload(*command.request));
  }

  void emit() {
    detail::expect_object(line_, {"op", "entity", "type", "value", "audience"});
    const NamedType type = named(TypeKind::Event);
    wire::Emission& emission = *frame_.add_emissions();
    emission.set_echo(true);
    if (const Json* audience = detail::find_member(line_, "audience")) {
      within("audience", [&] {
        // On the wire, an empty audience means everyone.
        if (detail::expect_list(*audience).empty()) detail::mismatch(*audience, "at least one attribute");
        for (const Json& attribute : *audience) emission.add_audience(detail::expect_string(attribute));
      });
    }
    wire::Event& event = *emission.mutable_event();
    event.set_entity(positive("entity"));
    event.set_component(type.component_id);
    event.set_event(type.id);
    event.set_payload(payload(*codec_.model().find_event(type.component_id, type.id)->payload));
    emission.set_epoch(replica_.info(held_row(type.component_id)).epoch);
  }

  void answer() {
    detail::expect_object(line_, {"op", "request", "value", "error"});
    wire::Response& response = *frame_.add_answers();
    response.set_id(positive("request"));
    const auto error = line_.find("error");
    if (error != line_.end()) {
      if (line_.contains("value")) throw JsonError(&error.key(), "error: an answer has this or a value, not both");
      response.set_status(static_cast<std::uint32_t>(CommandStatus::ApplicationError));
      response.set_payload(within("error", [&] { return detail::expect_string(*error); }));
    }
    const auto open = requests_.find(response.id());
    if (open == requests_.end()) {
      throw NotHeld(&line_.at("request"), "request: no request of that number is waiting for an answer");
    }
    if (error != line_.end()) return;
    response.set_payload(
        payload(*codec_.model().find_command(open->second.component(), open->second.command())->response));
  }

  void update() {
    detail::expect_object(line_, {"op", "entity", "type", "value"});
    const detail::ComponentType& type = *codec_.model().find_component(named(TypeKind::Component).component_id);
    const Json& value = detail::expect_member(line_, "value");
    const std::string given = within("value", [&] { return codec_.read(type, value); });
    const std::vector<std::uint32_t> numbers = codec_.named_fields(*type.message, value);
    const auto is_named = [&numbers](std::uint32_t number) { return std::ranges::count(numbers, number) != 0; };
    const detail::RowRef row = held_row(type.id);
    const detail::RowView before = replica_.view(row);

    std::string bytes;
    detail::each_field(encode_row(type, before), [&](const detail::WireField& field) {
      if (!is_named(field.number)) bytes += field.bytes;
      return true;
    });
    detail::Row after;
    if (!decode_row(type, bytes + given, after)) throw JsonError(&value, "value: the server's value is malformed");

    wire::Write& write = *frame_.add_writes();
    write.set_entity(replica_.info(row).entity);
    write.set_component(type.id);
    write.set_epoch(replica_.info(row).epoch);
    for (std::uint32_t column = 0; column < type.columns.size(); ++column) {
      if (!is_named(type.columns[column].path.front())) continue;
      write.add_columns(column);
      write.add_values(after.columns[column]);
    }
    for (std::uint32_t blob = 0; blob < type.blobs.size(); ++blob) {
      wire::BlobChange change;
      change.set_blob(blob);
      if (describe_change(type.blobs[blob], before.blobs[blob], after.blobs[blob], detail::BlobBase::Unknown, change)) {
        *write.add_blob_changes() = std::move(change);
      }
    }
  }

  /// The request is `value` plus the line's members that are not `ignored`. Errors in a copy would have no position.
  void call_world(const std::string& name, const Json& value, detail::JsonKeys ignored) {
    const Result<NamedType> type = codec_.names().find("mayfly.WorldCommands." + name, TypeKind::Command);
    if (!type) throw JsonError(&line_, "op: " + type.error().message);
    const detail::MessageType& request = *codec_.model().find_command(type->component_id, type->id)->request;
    add_request(*type, 0, codec_.read(request, value) + codec_.read(request, line_, ignored));
  }

  void add_request(const NamedType& type, std::uint64_t entity, std::string bytes) {
    using std::chrono::milliseconds;
    constexpr std::uint64_t day_ms = milliseconds{std::chrono::hours{24}}.count();
    const std::uint64_t timeout_ms = line_.contains("timeout_ms")
                                         ? positive("timeout_ms", day_ms)
                                         : std::chrono::floor<milliseconds>(RequestOptions{}.timeout).count();
    wire::Request& request = *frame_.add_requests();
    request.set_id(line_number_);
    request.set_entity(entity);
    request.set_component(type.component_id);
    request.set_command(type.id);
    request.set_payload(std::move(bytes));
    request.set_timeout_ms(static_cast<std::uint32_t>(timeout_ms));
  }

  [[nodiscard]] detail::RowRef held_row(std::uint32_t component_id) const {
    const std::uint64_t entity = positive("entity");
    const std::optional<detail::RowRef> row = replica_.find(entity, component_id);
    if (row && held_rows_.epoch_of(*row) != 0) return *row;

    const std::string what = codec_.model().find_component(component_id)->name + " of entity " + std::to_string(entity);
    std::string cause = row ? "this console has no authority over " + what : "this console does not see " + what;
    if (!replica_.entities().contains(entity)) cause = "this console does not see entity " + std::to_string(entity);
    throw NotHeld(&line_.at("entity"), "entity: " + cause);
  }

  [[nodiscard]] NamedType named(TypeKind kind) const {
    const Json& name = detail::expect_member(line_, "type");
    return within("type", [&] {
      const Result<NamedType> type = codec_.names().find(detail::expect_string(name), kind);
      if (!type) throw JsonError(&name, type.error().message);
      return *type;
    });
  }

  [[nodiscard]] std::string payload(const detail::MessageType& type) const {
    const Json* value = detail::find_member(line_, "value");
    return value != nullptr ? within("value", [&] { return codec_.read(type, *value); }) : "";
  }

  [[nodiscard]] std::uint64_t positive(std::string_view key, std::uint64_t most = UINT64_MAX) const {
    const Json& number = detail::expect_member(line_, key);
    return within(key, [&] { return detail::expect_positive(number, most); });
  }

  [[nodiscard]] Json entity_id(std::string_view key) const { return {{"value", positive(key)}}; }

  const detail::JsonCodec& codec_;
  detail::Replica& replica_;
  const detail::HeldRows& held_rows_;
  const OpenRequests& requests_;
  const Json& line_;
  std::uint64_t line_number_;
  wire::PeerFrame frame_;
};

}  // namespace

wire::PeerFrame compose_frame(const LineContext& context, const Json& line, std::uint64_t line_number) {
  return Composer(context, line, line_number).compose();
}

}  // namespace mayfly::tool
