#include <algorithm>
#include <map>

#include "macro_guard.h"
#include "schema/descriptor_set.h"
#include "schema/options.h"
#include "schema/roles.h"
#include "structs.h"
#include "text.h"
#include "writers.h"

namespace mayfly::generator {
namespace {

class HeaderWriter {
 public:
  HeaderWriter(const detail::SchemaModel& model, const Carriers& carriers, const FileDescriptor& file)
      : model_(model), carriers_(carriers), file_(file), order_(definition_order(model, file)), text_(file.name()) {
    for (const Definition& definition : order_) undefined_.emplace(definition.message, definition.cycle);
  }

  std::string write(std::string_view target) && {
    write_includes();
    const std::size_t includes_end = text_.str().size();
    write_types();
    if (!target.empty()) write_schema_declaration(target);
    text_.line("\nnamespace mayfly {");
    for (const Definition& definition : order_) write_update(*definition.message);
    text_.line("\nnamespace detail {");
    for (const Definition& definition : order_) write_reflection(*definition.message);
    for (const MethodDescriptor* command : commands_of(file_)) write_reflection(*command);
    text_.line("\n}  // namespace detail\n}  // namespace mayfly");
    for (const Definition& definition : order_) write_tuple_traits(*definition.message);
    return text_.str().substr(0, includes_end) + guard_against_macros(text_.str().substr(includes_end));
  }

 private:
  void write_includes() {
    text_.line("#pragma once\n");
    for (const char* name : {"cstdint", "map", "optional", "string", "variant", "vector"}) {
      text_.line("#include <", name, ">");
    }
    text_.line();
    for (const char* name :
         {"box", "describe_map", "optional_list", "reflect", "schema", "unknown_fields", "update_details"})
      text_.line("#include <mayfly/schema/", name, ".h>");
    if (!is_builtin(file_)) text_.line("#include <mayfly/standard.mayfly.h>");
    for (int index = 0; index < file_.dependency_count(); ++index) {
      const FileDescriptor& import = *file_.dependency(index);
      if (detail::is_options_file(import.name()) || import.name() == detail::standard_file) continue;
      // Angle brackets, since quotes would first find a file of the same name beside this one.
      text_.line("#include <", output_stem(import), ".h>");
    }
  }

  void write_types() {
    text_.open_namespace(namespace_of(file_), inline_namespace);
    if (!order_.empty()) text_.line();
    for (const Definition& definition : order_) text_.line("struct ", type_name(*definition.message), ";");
    for (const EnumDescriptor* enumeration : enums_of(file_)) write_enum(*enumeration);
    for (const Definition& definition : order_) {
      for (const FieldDescriptor* oneof_case : cases_of(*definition.message)) write_case(definition, *oneof_case);
      write_struct(definition);
    }
    for (const Definition& definition : order_) write_late_equality(definition);
    for (const MethodDescriptor* command : commands_of(file_)) write_command(*command);
    text_.close_namespace(namespace_of(file_), inline_namespace);
  }

  void write_enum(const EnumDescriptor& enumeration) {
    text_.line();
    text_.comment("", enumeration);
    text_.line("enum class ", type_name(enumeration), " : ::std::int32_t {");
    for (int index = 0; index < enumeration.value_count(); ++index) {
      const EnumValueDescriptor& value = *enumeration.value(index);
      text_.comment("  ", value);
      text_.line("  ", value_name(value), " = ", value.number(), ",");
    }
    text_.line("};");
  }

  void write_case(const Definition& owner, const FieldDescriptor& field) {
    const std::string value = value_type(field);
    text_.line();
    text_.comment("", field);
    text_.line("struct ", type_name(field), " {");
    text_.line("  ", model_of(model_, field).boxed ? "::mayfly::Box<" + value + ">" : value, " value",
               needs_complete_type(field) ? ";" : "{};");
    write_equality(owner, qualified_name(field));
  }

  void write_struct(const Definition& definition) {
    const Descriptor& message = *definition.message;
    undefined_.erase(&message);
    text_.line();
    text_.comment("", message);
    text_.line("struct ", type_name(message), " {");
    write_aliases(message);
    for (const FieldDescriptor* field : members_of(message)) {
      bool waits = needs_complete_type(*field);
      if (const OneofDescriptor* oneof = field->real_containing_oneof()) {
        text_.comment("  ", *oneof);
        for (int index = 0; index < oneof->field_count(); ++index)
          waits = waits || needs_complete_type(*oneof->field(index));
      } else {
        text_.comment("  ", *field);
      }
      text_.line("  ", member_type(model_, *field), " ", member_name(*field), initialiser(*field, waits), ";");
    }
    if (carriers_.contains(message)) text_.line("  ::mayfly::detail::UnknownFields mayfly_unknown_fields{};");
    write_getters(message);
    write_equality(definition, qualified_name(message));
  }

  static std::string_view initialiser(const FieldDescriptor& field, bool waits) {
    if (is_optional_list(field)) return "{::std::nullopt}";
    return waits ? "" : "{}";
  }

  /// Whether the struct needs the tuple protocol to hide its unknown-fields member from structured bindings.
  [[nodiscard]] bool hides_a_member(const Descriptor& message) const {
    const auto is_get = [](const FieldDescriptor* field) { return member_name(*field) == "get"; };
    return carriers_.contains(message) && message.field_count() != 0 && type_name(message) != "get" &&
           std::ranges::none_of(members_of(message), is_get);
  }

  void write_getters(const Descriptor& message) {
    if (!hides_a_member(message)) return;
    std::string members;
    for (const FieldDescriptor* field : members_of(message))
      members += (members.empty() ? "this->" : ", this->") + member_name(*field);
    const std::string member = "::std::get<mayfly_index>(::std::tie(" + members + "))";
    const auto write = [&](std::string_view qualifier, const std::string& result) {
      text_.line("  template <::std::size_t mayfly_index>");
      text_.line("  constexpr auto&& get() ", qualifier, " { return ", result, "; }");
    };
    text_.line();
    write("&", member);
    write("const&", member);
    write("&&", "::std::move(" + member + ")");
  }

  void write_tuple_traits(const Descriptor& message) {
    if (!hides_a_member(message)) return;
    const std::string name = qualified_name(message);
    text_.line("\ntemplate <>\nstruct std::tuple_size<", name, "> : ::std::integral_constant<::std::size_t, ",
               members_of(message).size(), "> {};");
    text_.line("template <::std::size_t mayfly_index>\nstruct std::tuple_element<mayfly_index, ", name, "> {");
    text_.line("  using type = ::std::remove_reference_t<decltype(::std::declval<", name,
               "&>().template get<mayfly_index>())>;\n};");
  }

  void write_aliases(const Descriptor& message) {
    const std::size_t size_before = text_.str().size();
    const auto write_alias = [&](const auto& type) {
      text_.line("  using ", alias_name(type), " = ", qualified_name(type), ";");
    };
    for (int index = 0; index < message.enum_type_count(); ++index) write_alias(*message.enum_type(index));
    for (int index = 0; index < message.nested_type_count(); ++index) {
      if (message.nested_type(index)->map_key() == nullptr) write_alias(*message.nested_type(index));
    }
    for (const FieldDescriptor* oneof_case : cases_of(message)) write_alias(*oneof_case);
    if (text_.str().size() != size_before && message.field_count() != 0) text_.line();
  }

  /// Whether the field contains a list of a struct that is still incomplete. Such a member gets no `{}` initialiser,
  /// since Clang would instantiate the list's destructor there and fail. It has class type, so it still starts empty.
  [[nodiscard]] bool needs_complete_type(const FieldDescriptor& field) const {
    if (field.is_map() || model_of(model_, field).boxed) return false;
    const auto held = std::ranges::find(order_, field.message_type(), &Definition::message);
    if (held == order_.end() || !held->is_recursive || held->message == field.containing_type()) return false;
    return std::ranges::any_of(undefined_, [&](const auto& entry) { return entry.second == held->cycle; });
  }

  /// A recursive struct's operator== is defined later, once every struct in its cycle is complete.
  void write_equality(const Definition& owner, const std::string& type) {
    text_.line("\n  bool operator==(const ", type, "&) const", owner.is_recursive ? ";" : " = default;");
    text_.line("};");
  }

  void write_late_equality(const Definition& definition) {
    if (!definition.is_recursive) return;
    const auto define = [&](const auto& type) {
      text_.line("inline bool ", type_name(type), "::operator==(const ", qualified_name(type), "&) const = default;");
    };
    text_.line();
    for (const FieldDescriptor* oneof_case : cases_of(*definition.message)) define(*oneof_case);
    define(*definition.message);
  }

  void write_command(const MethodDescriptor& command) {
    text_.line();
    text_.comment("", command);
    text_.line("struct ", type_name(command), " {");
    text_.line("  using Request = ", qualified_name(*command.input_type()), ";");
    text_.line("  using Response = ", qualified_name(*command.output_type()), ";");
    text_.line("};");
  }

  void write_schema_declaration(std::string_view target) {
    text_.open_namespace(namespace_of(file_), target_namespace(target));
    text_.line("\n/// The components, events and commands of the CMake target ", target,
               " and of all that it imports.");
    text_.line("const ::mayfly::Schema& schema();");
    text_.close_namespace(namespace_of(file_), target_namespace(target));
  }

  void write_update(const Descriptor& message) {
    if (!detail::component_option(message)) return;
    text_.line("\ntemplate <>\nstruct Update<", qualified_name(message), "> {");
    text_.line("  ::std::uint64_t server_tick{};");
    for (const FieldDescriptor* field : members_of(message)) {
      const std::string type =
          field->is_map() ? "::mayfly::MapUpdate<" + map_arguments(*field) + ">" : member_type(model_, *field);
      text_.line("  ::std::optional<", type, "> ", member_name(*field), "{};");
    }
    write_update_details(*model_.find_component(detail::component_option(message)->id));
    text_.line("\n  bool operator==(const ::mayfly::Update<", qualified_name(message), ">&) const = default;\n};");
  }

  void write_update_details(const detail::ComponentType& type) {
    if (std::ranges::any_of(type.message->fields, &detail::FieldType::flattens)) {
      text_.line("  ::mayfly::detail::ChangedFields<", type.columns.size() + type.blobs.size(),
                 "> mayfly_changed_fields{};");
    }
    const auto is_list = [](const detail::Blob& blob) {
      return blob.parent->find(blob.numbers.front())->shape == detail::Shape::Repeated;
    };
    if (std::ranges::any_of(type.blobs, is_list)) text_.line("  ::mayfly::detail::ListEdits mayfly_list_edits{};");
  }

  void write_reflection(const Descriptor& message) {
    const std::string name = qualified_name(message);
    text_.line("\ntemplate <>\nstruct Reflect<", name, "> {");
    if (const std::optional<detail::Role> event = detail::event_option(message)) write_role(message, "event", *event);
    if (const std::optional<detail::Role> component = detail::component_option(message)) {
      text_.line("  static constexpr ::std::uint32_t component_id = ", component->id, ";");
      text_.line("  static constexpr ::std::uint32_t member_count = ", members_of(message).size(), ";");
      write_describe(message);
      write_apply(message);
    }
    text_.line("  static const MessageTable& table();\n};");
  }

  /// describe() is inline because it runs for every update, and a template so that only the schema's source compiles
  /// it.
  void write_describe(const Descriptor& message) {
    text_.line("  template <class Value>");
    text_.line("  static void describe([[maybe_unused]] const Value& before, [[maybe_unused]] const Value& after,");
    text_.line(
        "                       [[maybe_unused]] const ::std::uint64_t* changed, [[maybe_unused]] ::std::uint64_t "
        "row,");
    text_.line("                       [[maybe_unused]] Update<Value>& update) {");
    std::size_t index = 0;
    for (const FieldDescriptor* field : members_of(message)) {
      const std::string member = member_name(*field);
      if (field->is_map()) {
        text_.line("    if (changed[", index, "] & row) describe_map(before.", member, ", after.", member, ", update.",
                   member, ");");
      } else {
        // emplace(), since assigning an empty optional would mean "unchanged" instead of "changed to unset".
        text_.line("    if (changed[", index, "] & row) update.", member, ".emplace(after.", member, ");");
      }
      ++index;
    }
    text_.line("  }");
  }

  void write_apply(const Descriptor& message) {
    text_.line("  template <class Value>");
    text_.line("  static void apply([[maybe_unused]] const Update<Value>& update, [[maybe_unused]] Value& value) {");
    for (const FieldDescriptor* field : members_of(message)) {
      const std::string member = member_name(*field);
      if (field->is_map()) {
        text_.line("    if (update.", member, ") apply_map(*update.", member, ", value.", member, ");");
      } else {
        text_.line("    if (update.", member, ") value.", member, " = *update.", member, ";");
      }
    }
    text_.line("  }");
  }

  void write_reflection(const MethodDescriptor& command) {
    text_.line("\ntemplate <>\nstruct Reflect<", qualified_name(command), "> {");
    if (const std::optional<detail::Role> role = detail::command_option(command)) write_role(command, "command", *role);
    text_.line("};");
  }

  template <class Declaration>
  void write_role(const Declaration& declaration, std::string_view kind, const detail::Role& role) {
    const auto scope = std::string(declaration.full_name());
    text_.line("  using Of = ",
               role.of.empty() ? "void" : qualified_name(*detail::resolve_message(file_, scope, role.of)), ";");
    text_.line("  static constexpr ::std::uint32_t ", kind, "_id = ", role.id, ";");
  }

  const detail::SchemaModel& model_;
  const Carriers& carriers_;
  const FileDescriptor& file_;
  std::vector<Definition> order_;
  /// The cycle of each struct that has not been written yet.
  std::map<const Descriptor*, std::size_t> undefined_;
  Text text_;
};

}  // namespace

std::string write_header(const detail::SchemaModel& model, const Carriers& carriers, const FileDescriptor& file,
                         std::string_view target) {
  return HeaderWriter(model, carriers, file).write(target);
}

}  // namespace mayfly::generator
