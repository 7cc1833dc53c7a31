#include <algorithm>
#include <utility>

#include "json_codec.h"
#include "json_document.h"
#include "json_mapping.h"
#include "mayfly/schema/codec.h"
#include "mayfly/standard.mayfly.h"
#include "schema/canonical.h"
#include "schema/message_type.h"
#include "schema/validate.h"
#include "schema/wire.h"

namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// A component can contain a template that contains the component, so a peer could nest them without limit.
constexpr int max_template_depth = 4;

constexpr std::string_view any_message = "google.protobuf.Any";

class Writer {
 public:
  Writer(const SchemaModel& model, const JsonMapping& mapping, int depth)
      : model_(model), mapping_(mapping), depth_(depth) {}

  [[nodiscard]] Result<Json> write(const MessageType& type, std::string_view bytes, bool is_component) const {
    if (!is_valid(type, bytes)) return Error{ErrorCode::Malformed, "the bytes are not a valid " + type.name};
    // Protobuf's printer neither sorts nor merges fields and map entries.
    std::string canonical;
    append_canonical(type, bytes, canonical);
    if (model_.find_message(any_message) != nullptr && !is_shallow(type, canonical, 0)) {
      return Error{ErrorCode::Malformed, "an Any is of an unknown type, malformed, or nested too deeply"};
    }
    if (is_component) canonical = with_plain_messages(type, canonical);

    const Descriptor& descriptor = mapping_.message(type.name);
    const Result<std::string> text = mapping_.to_json(descriptor, canonical);
    if (!text) return text.error();
    try {
      Json value = parse_json(*text).root;
      normalize(descriptor, value);
      return value;
    } catch (const JsonError&) {
      // Protobuf prints invalid JSON for some values, such as a google.protobuf.Value with no kind.
      return Error{ErrorCode::Malformed, "this " + type.name + " has no form in JSON"};
    }
  }

 private:
  /// Checks the nesting depth through each Any. The server does not parse an Any, and Protobuf's depth limit restarts
  /// inside each one.
  [[nodiscard]] bool is_shallow(const MessageType& type, std::string_view bytes, int depth) const {
    if (depth > max_nesting) return false;
    std::string_view url;
    std::string_view content;
    const bool is_any = type.name == any_message;
    const auto check = [&](const WireField& wire) {
      const FieldType* field = type.find(wire.number);
      if (field == nullptr || wire.type != WireType::Delimited) return true;
      if (is_any) (wire.number == 1 ? url : content) = wire.payload;
      if (field->message == nullptr) return true;
      if (field->shape != Shape::Map) return is_shallow(*field->message, wire.payload, depth + 1);
      return each_field(wire.payload, [&](const WireField& half) {
        return !half.holds(map_value_number, field->type) || is_shallow(*field->message, half.payload, depth + 1);
      });
    };
    if (!each_field(bytes, check)) return false;
    if (content.empty()) return true;
    const MessageType* inner = model_.find_message(url.substr(url.rfind('/') + 1));
    return inner != nullptr && is_shallow(*inner, content, depth + 1);
  }

  [[nodiscard]] std::string with_plain_messages(const MessageType& type, std::string_view bytes) const {
    std::map<std::uint32_t, std::string_view> plain;
    for (const FieldType& field : type.fields) {
      if (field.flattens() && !has_own_form(mapping_.message(field.message->name))) plain[field.number];
    }
    std::string out;
    each_field(bytes, [&](const WireField& wire) {
      if (const auto found = plain.find(wire.number); found != plain.end()) {
        found->second = wire.payload;
      } else {
        out += wire.bytes;
      }
      return true;
    });
    for (const auto& [number, payload] : plain) {
      DelimitedField field(out, number);
      out += with_plain_messages(*type.find(number)->message, payload);
      field.finish();
    }
    return out;
  }

  /// Sorts fields by number, and lists the components of templates by name.
  void normalize(const Descriptor& type, Json& value) const {
    if (type.full_name() == template_message) name_components(type, value);
    if (type.full_name() == template_message || has_own_form(type) || !value.is_object()) return;
    JsonMembers members;
    for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
      const FieldDescriptor* field = type.FindFieldByName(key);
      if (field != nullptr) normalize_field(*field, member);
      members.emplace_back(key, std::move(member));
    }
    std::ranges::sort(members, {}, [&type](const auto& member) {
      const FieldDescriptor* field = type.FindFieldByName(member.first);
      return field != nullptr ? field->number() : 0;
    });
    value = object_of(std::move(members));
  }

  void normalize_field(const FieldDescriptor& field, Json& value) const {
    const Descriptor* inner = (field.is_map() ? field.message_type()->map_value() : &field)->message_type();
    if (inner == nullptr) return;
    if (!field.is_repeated()) return normalize(*inner, value);
    for (Json& item : value) normalize(*inner, item);
  }

  /// Keeps ids and base64 unless every component can be printed.
  void name_components(const Descriptor& type, Json& value) const {
    const Result<std::string> bytes = mapping_.to_bytes(type, to_text(value));
    const Result<EntityTemplate> entity = bytes ? mayfly::decode<EntityTemplate>(*bytes) : bytes.error();
    if (depth_ >= max_template_depth || !entity) return;
    JsonMembers components;
    for (const auto& [id, payload] : entity->components) {
      const ComponentType* component = model_.find_component(id);
      if (component == nullptr) return;
      Result<Json> shown = Writer(model_, mapping_, depth_ + 1).write(*component->message, payload, true);
      if (!shown) return;
      components.emplace_back(component->name, std::move(*shown));
    }
    value = {{"components", object_of(std::move(components))}};
  }

  const SchemaModel& model_;
  const JsonMapping& mapping_;
  int depth_;
};

}  // namespace

JsonCodec::JsonCodec(std::shared_ptr<const SchemaModel> model)
    : model_(std::move(model)), names_(*model_), mapping_(std::make_unique<JsonMapping>(model_->descriptors())) {}

JsonCodec::~JsonCodec() = default;

Result<Json> JsonCodec::write(const MessageType& type, std::string_view bytes) const {
  return Writer(*model_, *mapping_, 0).write(type, bytes, /*is_component=*/false);
}

Result<Json> JsonCodec::write(const ComponentType& type, std::string_view bytes) const {
  return Writer(*model_, *mapping_, 0).write(*type.message, bytes, /*is_component=*/true);
}

}  // namespace mayfly::detail
