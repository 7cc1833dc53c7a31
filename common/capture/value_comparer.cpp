#include "value_comparer.h"

#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>
#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/printable.h"
#include "protocol/parse_message.h"
#include "schema/descriptor_set.h"
#include "schema/message_type.h"

namespace mayfly::detail {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string text_of(const Message& message, const FieldDescriptor& field) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  const auto print = [&](int index) {
    std::string text;
    printer.PrintFieldValueToString(message, &field, index, &text);
    return field.message_type() != nullptr ? "{ " + text + "}" : text;
  };
  if (!field.is_repeated()) {
    if (field.has_presence() && !message.GetReflection()->HasField(message, &field)) return "unset";
    // By number, since a value may have been renamed.
    return field.enum_type() != nullptr ? std::to_string(message.GetReflection()->GetEnumValue(message, &field))
                                        : print(-1);
  }
  std::vector<std::string> items(static_cast<std::size_t>(message.GetReflection()->FieldSize(message, &field)));
  for (int index = 0; std::string & item : items) item = print(index++);
  if (field.is_map()) std::ranges::sort(items);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::optional<ValueComparer::Mismatch> find_mismatch(const Message& first, const Message& second) {
  for (int index = 0; index < first.GetDescriptor()->field_count(); ++index) {
    const FieldDescriptor& field = *first.GetDescriptor()->field(index);
    const FieldDescriptor* other = second.GetDescriptor()->FindFieldByNumber(field.number());
    if (other == nullptr || other->is_repeated() != field.is_repeated() || other->cpp_type() != field.cpp_type())
      continue;
    if (field.message_type() != nullptr && !field.is_repeated()) {
      const bool first_has = first.GetReflection()->HasField(first, &field);
      const bool second_has = second.GetReflection()->HasField(second, other);
      if (!first_has && !second_has) continue;
      auto inner = find_mismatch(first.GetReflection()->GetMessage(first, &field),
                                 second.GetReflection()->GetMessage(second, other));
      if (inner) inner->field.insert(0, std::string(field.name()) + ".");
      if (inner) return inner;
      if (first_has == second_has || field.containing_oneof() == nullptr) continue;
    }
    ValueComparer::Mismatch texts{std::string(field.name()), text_of(first, field), text_of(second, *other)};
    if (texts.first != texts.second) return texts;
  }
  return std::nullopt;
}

}  // namespace

struct ValueComparer::Types {
  explicit Types(const SchemaModel& model) : descriptors(model.descriptors()) {}

  /// Null if it is malformed.
  std::unique_ptr<Message> read(Value value) {
    std::unique_ptr<Message> message(
        factory.GetPrototype(descriptors.pool().FindMessageTypeByName(value.type.name))->New());
    return parse_message(value.bytes, *message) ? std::move(message) : nullptr;
  }

  DescriptorSet descriptors;
  google::protobuf::DynamicMessageFactory factory;
};

ValueComparer::ValueComparer(const SchemaModel& first, const SchemaModel& second)
    : first_(std::make_unique<Types>(first)), second_(std::make_unique<Types>(second)) {}

ValueComparer::~ValueComparer() = default;

auto ValueComparer::compare(Value first, Value second) const -> std::optional<Mismatch> {
  if (first.bytes == second.bytes) return std::nullopt;
  const std::unique_ptr<Message> first_message = first_->read(first);
  const std::unique_ptr<Message> second_message = second_->read(second);
  if (!first_message || !second_message) return Mismatch{"(bytes)", printable(first.bytes), printable(second.bytes)};
  return find_mismatch(*first_message, *second_message);
}

}  // namespace mayfly::detail
