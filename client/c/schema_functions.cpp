#include <ranges>

#include "base/printable.h"
#include "client_table.h"
#include "json/type_names.h"
#include "numbers.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(Shape::Oneof) == MAYFLY_ONEOF &&
              static_cast<int>(DynamicType::Role::Response) == MAYFLY_ROLE_RESPONSE);

mayfly_type ids_of(const DynamicType& type) {
  return {static_cast<std::int32_t>(type.role), type.component_id, type.id};
}

}  // namespace

extern "C" {

mayfly_status mayfly_list_types(mayfly_client client, mayfly_type_infos* types) {
  return answer(client, types, [](ApiClient& self) {
    return self.memory().list<mayfly_type_infos>(self.schema().types(), [&self](const DynamicType& type) {
      return mayfly_type_info{ids_of(type), self.memory().string(type.name)};
    });
  });
}

mayfly_status mayfly_find_type(mayfly_client client, const char* name, mayfly_type* type) {
  return answer(client, type, [name](ApiClient& self) {
    const std::deque<DynamicType>& types = self.schema().types();
    const auto found = std::ranges::find(types, std::string_view(not_null(name, "the name")), &DynamicType::name);
    if (found != types.end()) return ids_of(*found);
    self.require_schema();
    // This also takes a command without its service.
    const Result<NamedType> named = TypeNames(*self.schema().model()).find(name);
    if (!named) refuse(MAYFLY_ERROR_NOT_FOUND, named.error().message);
    const auto role = static_cast<DynamicType::Role>(static_cast<int>(named->kind) + MAYFLY_ROLE_COMPONENT);
    return ids_of(self.type(role, named->component_id, named->id));
  });
}

mayfly_status mayfly_list_fields(mayfly_client client, mayfly_type type, mayfly_field inside,
                                 mayfly_field_infos* fields) {
  return answer(client, fields, [&](ApiClient& self) {
    const DynamicType& outer = self.type(type);
    const FieldPath given = path_of(inside);
    const MessageType* message = outer.message;
    bool is_in_list = false;
    for (const std::uint32_t& number : given) {
      const DynamicField at(self.schema().part(*message), {&number, 1});
      if (at.field->message == nullptr)
        refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " has no fields inside it");
      message = at.field->message;
      is_in_list = is_in_list || at.is_list();
    }
    std::vector<std::uint32_t> path(given.begin(), given.end());
    path.push_back(0);
    return self.memory().list<mayfly_field_infos>(message->fields, [&](const FieldType& field) {
      path.back() = field.number;
      const std::optional<std::size_t> offset = is_in_list ? std::nullopt : DynamicField(outer, path).offset;
      return mayfly_field_info{field.number, kind_of(field.type), static_cast<std::int32_t>(field.shape),
                               offset ? static_cast<std::int32_t>(*offset) : -1, lasting(field.name)};
    });
  });
}

mayfly_status mayfly_find_field(mayfly_client client, mayfly_type type, const char* name, mayfly_field* field) {
  return answer(client, field, [&](ApiClient& self) {
    const DynamicType& outer = self.type(type);
    const MessageType* message = outer.message;
    mayfly_field result{};
    std::size_t depth = 0;
    for (const auto part : std::views::split(std::string_view(not_null(name, "the name")), '.')) {
      const std::string_view word(part.begin(), part.end());
      if (depth == std::size(result.numbers)) refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "a field's name has at most 8 parts");
      const std::span<const FieldType> known = message != nullptr ? message->fields : std::span<const FieldType>();
      const auto found = std::ranges::find(known, word, &FieldType::name);
      if (found == known.end())
        refuse(MAYFLY_ERROR_NOT_FOUND, outer.message->name + " has no field " + printable(name));
      result.numbers[depth++] = found->number;
      message = found->message;
    }
    std::ignore = DynamicField(outer, path_of(result));
    return result;
  });
}
}

}  // namespace mayfly::detail
