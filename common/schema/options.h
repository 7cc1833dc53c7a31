#pragma once

#include <google/protobuf/descriptor.h>

#include <cstdint>
#include <optional>
#include <string>

// The options that proto/mayfly/options.proto declares. They are parsed from raw bytes, because linking protoc's
// classes for that file would abort any game that links its own copy.
namespace mayfly::detail {

inline constexpr std::uint32_t namespace_extension = 62930;
inline constexpr std::uint32_t position_delivery_extension = 62931;
inline constexpr std::uint32_t component_extension = 62930;
inline constexpr std::uint32_t event_extension = 62931;
inline constexpr std::uint32_t command_extension = 62930;
inline constexpr std::uint32_t field_extension = 62930;

/// Any of (mayfly.component), (mayfly.event) and (mayfly.command).
struct Role {
  std::uint32_t id = 0;
  std::string of;
  bool is_latest = false;
};

std::optional<Role> component_option(const google::protobuf::Descriptor& message);
std::optional<Role> event_option(const google::protobuf::Descriptor& message);
std::optional<Role> command_option(const google::protobuf::MethodDescriptor& method);
std::optional<double> precision_option(const google::protobuf::FieldDescriptor& field);
std::optional<std::string> namespace_option(const google::protobuf::FileDescriptor& file);
bool has_latest_positions(const google::protobuf::FileDescriptor& file);

}  // namespace mayfly::detail
