#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/schema/schema.h"
#include "schema/model.h"

namespace mayfly::detail {

struct NamedType {
  TypeKind kind{};
  /// The full Protobuf name, which for a command includes its service.
  std::string_view name;
  /// 0 for a command to the server.
  std::uint32_t component_id = 0;
  /// The event id or command id.
  std::uint32_t id = 0;
};

/// Looks up a schema's components, events and commands by name.
class TypeNames {
 public:
  using Index = std::map<std::string, NamedType, std::less<>>;

  /// `model` must outlive this object.
  explicit TypeNames(const SchemaModel& model);

  /// A command's name may omit its service, as in C++. The error suggests a similar name.
  [[nodiscard]] Result<NamedType> find(std::string_view name, std::optional<TypeKind> kind = std::nullopt) const;
  [[nodiscard]] const Index& by_full_name() const { return types_; }

 private:
  Index types_;
  Index short_commands_;
};

}  // namespace mayfly::detail
