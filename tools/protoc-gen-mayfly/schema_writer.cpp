#include <set>

#include "schema/descriptor_set.h"
#include "schema/options.h"
#include "structs.h"
#include "text.h"
#include "writers.h"

namespace mayfly::generator {
namespace {

/// Written as an array of numbers, because MSVC limits the length of a string literal.
void write_descriptors(std::string_view descriptors, Text& text) {
  constexpr std::size_t bytes_per_line = 23;
  text.line("\nconstexpr unsigned char descriptors[]{");
  for (std::size_t start = 0; start < descriptors.size(); start += bytes_per_line) {
    std::string numbers;
    for (const char byte : descriptors.substr(start, bytes_per_line)) {
      numbers += " " + std::to_string(static_cast<unsigned char>(byte)) + ",";
    }
    text.line("   ", numbers);
  }
  text.line("};");
}

/// Components come first, so that each event and command follows its component.
void write_glue(Files files, Text& text) {
  // The library already has the glue for built-in files, which saves each game compiling it.
  std::erase_if(files, [](const FileDescriptor* file) { return is_builtin(*file); });
  const auto write = [&](const auto& type) { text.line("          glue<", qualified_name(type), ">(),"); };
  for (const auto option : {&detail::component_option, &detail::event_option}) {
    for (const FileDescriptor* file : files) {
      for (const Descriptor* message : detail::messages_of(*file)) {
        if (option(*message)) write(*message);
      }
    }
  }
  for (const FileDescriptor* file : files) {
    for (const MethodDescriptor* command : commands_of(*file)) write(*command);
  }
}

}  // namespace

std::string write_schema(const detail::SchemaModel& model, const Files& own_files, const Files& all_files,
                         std::string_view target) {
  Text text("the files of the CMake target " + std::string(target));
  std::set<std::string> namespaces;
  for (const FileDescriptor* file : own_files) {
    text.line("#include <", output_stem(*file), ".h>");
    namespaces.insert(namespace_of(*file));
  }
  text.line("\n#include <mayfly/reactive/glue.h>");

  text.line("\nnamespace mayfly::detail {\nnamespace {");
  write_descriptors(model.descriptors(), text);
  text.line("\nconst Schema& generated_schema() {\n  static const Schema schema = SchemaAccess::make(");
  text.line("      {reinterpret_cast<const char*>(descriptors), sizeof descriptors},\n      {");
  write_glue(all_files, text);
  text.line("      });\n  return schema;\n}");
  text.line("\n}  // namespace\n}  // namespace mayfly::detail");

  for (const std::string& name : namespaces) {
    text.open_namespace(name, target_namespace(target));
    text.line("\nconst ::mayfly::Schema& schema() { return ::mayfly::detail::generated_schema(); }");
    text.close_namespace(name, target_namespace(target));
  }
  return text.str();
}

}  // namespace mayfly::generator
