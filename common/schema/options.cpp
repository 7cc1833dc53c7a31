#include "options.h"

#include <google/protobuf/descriptor.pb.h>

#include <bit>

#include "wire.h"

namespace mayfly::detail {
namespace {

constexpr std::uint64_t latest_delivery = 1;

/// `option (x).id = 1; option (x).of = "A";` is encoded as two occurrences. Concatenating them merges the messages.
std::optional<std::string> read_extension(const google::protobuf::Message& options, std::uint32_t number) {
  std::optional<std::string> joined;
  each_field(options.SerializePartialAsString(), [&](const WireField& field) {
    if (!field.holds(number, ValueType::Message)) return true;
    if (!joined) joined.emplace();
    *joined += field.payload;
    return true;
  });
  return joined;
}

std::optional<Role> read_role(const google::protobuf::Message& options, std::uint32_t number) {
  const std::optional<std::string> bytes = read_extension(options, number);
  if (!bytes) return std::nullopt;
  Role role;
  each_field(*bytes, [&](const WireField& field) {
    if (field.holds(1, ValueType::UInt32)) role.id = static_cast<std::uint32_t>(field.scalar);
    if (field.holds(2, ValueType::String)) role.of = field.payload;
    if (field.holds(3, ValueType::Enum)) role.is_latest = field.scalar == latest_delivery;
    return true;
  });
  return role;
}

}  // namespace

std::optional<Role> component_option(const google::protobuf::Descriptor& message) {
  return read_role(message.options(), component_extension);
}

std::optional<Role> event_option(const google::protobuf::Descriptor& message) {
  return read_role(message.options(), event_extension);
}

std::optional<Role> command_option(const google::protobuf::MethodDescriptor& method) {
  return read_role(method.options(), command_extension);
}

std::optional<double> precision_option(const google::protobuf::FieldDescriptor& field) {
  std::optional<double> precision;
  each_field(read_extension(field.options(), field_extension).value_or(""), [&](const WireField& option) {
    if (option.holds(1, ValueType::Double)) precision = std::bit_cast<double>(option.scalar);
    return true;
  });
  return precision;
}

std::optional<std::string> namespace_option(const google::protobuf::FileDescriptor& file) {
  return read_extension(file.options(), namespace_extension);
}

bool has_latest_positions(const google::protobuf::FileDescriptor& file) {
  bool is_latest = false;
  each_field(file.options().SerializePartialAsString(), [&](const WireField& option) {
    if (option.holds(position_delivery_extension, ValueType::Enum)) is_latest = option.scalar == latest_delivery;
    return true;
  });
  return is_latest;
}

}  // namespace mayfly::detail
