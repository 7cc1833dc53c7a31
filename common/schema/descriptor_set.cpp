#include "descriptor_set.h"

#include <google/protobuf/descriptor.pb.h>

#include <cstddef>
#include <set>
#include <string>

#include "schema_error.h"

namespace mayfly::detail {
namespace {

namespace protobuf = google::protobuf;

// These bound DescriptorPool, which recurses through imports and packages, and stores every declaration's full name.
constexpr std::size_t max_bytes = std::size_t{4} << 20U;
constexpr int max_files = 1024;
constexpr std::size_t max_name_size = 1024;

class FirstError : public protobuf::DescriptorPool::ErrorCollector {
 public:
  [[nodiscard]] const std::string& element() const { return element_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(absl::string_view /*file*/, absl::string_view element, const protobuf::Message* /*descriptor*/,
                   ErrorLocation /*location*/, absl::string_view message) override {
    record(std::string(element), std::string(message));
  }
#else
  void AddError(const std::string& /*file*/, const std::string& element, const protobuf::Message* /*descriptor*/,
                ErrorLocation /*location*/, const std::string& message) override {
    record(element, message);
  }
#endif

  void record(const std::string& element, const std::string& message) {
    if (!text_.empty()) return;
    element_ = element;
    text_ = element + ": " + message;
  }

  std::string element_;
  std::string text_;
};

/// Rejects input with unbounded cost for the pool: long names, and uninterpreted options, which protoc never writes.
void check_cost(const protobuf::Message& declaration, std::size_t name_size) {
  if (declaration.GetDescriptor() == protobuf::UninterpretedOption::descriptor()) {
    throw SchemaError("the descriptors have an option that protoc has not interpreted");
  }
  const protobuf::Reflection& reflection = *declaration.GetReflection();
  std::vector<const protobuf::FieldDescriptor*> fields;
  reflection.ListFields(declaration, &fields);
  for (const protobuf::FieldDescriptor* field : fields) {
    if (field->is_extension() || (field->name() != "name" && field->name() != "package")) continue;
    name_size += reflection.GetString(declaration, field).size() + 1;
  }
  if (name_size > max_name_size) {
    throw SchemaError("a name, with its file and package, is longer than " + std::to_string(max_name_size) + " bytes");
  }
  for (const protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_extension()) continue;
    if (!field->is_repeated()) {
      check_cost(reflection.GetMessage(declaration, field), name_size);
      continue;
    }
    for (int index = 0; index < reflection.FieldSize(declaration, field); ++index) {
      check_cost(reflection.GetRepeatedMessage(declaration, field, index), name_size);
    }
  }
}

/// The pool's check of number ranges is quadratic. Reserved ranges matter only to protoc, so they are removed.
template <class Scope>
void drop_ranges(Scope& scope, protobuf::RepeatedPtrField<protobuf::DescriptorProto>& messages) {
  for (protobuf::EnumDescriptorProto& enumeration : *scope.mutable_enum_type()) enumeration.clear_reserved_range();
  for (protobuf::DescriptorProto& message : messages) {
    if (message.extension_range_size() != 0) throw SchemaError(message.name() + " has an extension range");
    message.clear_reserved_range();
    drop_ranges(message, *message.mutable_nested_type());
  }
}

protobuf::FileDescriptorSet parse_set(std::string_view bytes) {
  if (bytes.size() > max_bytes) throw SchemaError("the descriptors are larger than 4 MiB");
  protobuf::FileDescriptorSet set;
  if (!set.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw SchemaError("the descriptors are not a FileDescriptorSet");
  }
  if (set.file_size() > max_files) throw SchemaError("there are more than " + std::to_string(max_files) + " files");
  check_cost(set, 0);
  return set;
}

void add_options_files(protobuf::DescriptorPool& pool) {
  protobuf::FileDescriptorProto descriptor;
  protobuf::FileDescriptorProto::descriptor()->file()->CopyTo(&descriptor);
  pool.BuildFile(descriptor);

  // Options are read from their bytes, so an empty file is enough to satisfy the import.
  protobuf::FileDescriptorProto options;
  options.set_name(std::string(options_file));
  pool.BuildFile(options);
}

void collect_messages(const protobuf::Descriptor& message, std::vector<const protobuf::Descriptor*>& messages) {
  if (message.options().map_entry()) return;
  messages.push_back(&message);
  for (int index = 0; index < message.nested_type_count(); ++index) {
    collect_messages(*message.nested_type(index), messages);
  }
}

void collect_files(const protobuf::FileDescriptor& file, std::set<const protobuf::FileDescriptor*>& seen,
                   std::vector<const protobuf::FileDescriptor*>& files) {
  if (is_options_file(file.name()) || !seen.insert(&file).second) return;
  for (int index = 0; index < file.dependency_count(); ++index) collect_files(*file.dependency(index), seen, files);
  files.push_back(&file);
}

}  // namespace

DescriptorSet::DescriptorSet(std::string_view bytes) {
  protobuf::FileDescriptorSet set = parse_set(bytes);
  pool_.EnforceWeakDependencies(true);
  add_options_files(pool_);
  for (protobuf::FileDescriptorProto& proto : *set.mutable_file()) {
    if (is_options_file(proto.name())) continue;
    if (proto.syntax() != "proto3") {
      throw SchemaError(proto.name(), "", "a schema's files must say syntax = \"proto3\"");
    }
    if (pool_.FindFileByName(proto.name()) != nullptr) throw SchemaError(proto.name(), "", "the file appears twice");
    drop_ranges(proto, *proto.mutable_message_type());
    FirstError error;
    const protobuf::FileDescriptor* file = pool_.BuildFileCollectingErrors(proto, &error);
    if (file == nullptr) throw SchemaError(proto.name(), error.element(), error.text());
    files_.push_back(file);
  }
}

std::vector<const protobuf::Descriptor*> messages_of(const protobuf::FileDescriptor& file) {
  std::vector<const protobuf::Descriptor*> messages;
  for (int index = 0; index < file.message_type_count(); ++index) collect_messages(*file.message_type(index), messages);
  return messages;
}

std::vector<const protobuf::MethodDescriptor*> methods_of(const protobuf::FileDescriptor& file) {
  std::vector<const protobuf::MethodDescriptor*> methods;
  for (int service_index = 0; service_index < file.service_count(); ++service_index) {
    const protobuf::ServiceDescriptor& service = *file.service(service_index);
    for (int index = 0; index < service.method_count(); ++index) methods.push_back(service.method(index));
  }
  return methods;
}

std::vector<const protobuf::FileDescriptor*> with_imports(const std::vector<const protobuf::FileDescriptor*>& files) {
  std::set<const protobuf::FileDescriptor*> seen;
  std::vector<const protobuf::FileDescriptor*> all;
  for (const protobuf::FileDescriptor* file : files) collect_files(*file, seen, all);
  return all;
}

}  // namespace mayfly::detail
