#pragma once

#include <google/protobuf/descriptor.h>

#include <set>
#include <string>

#include "schema/model.h"

namespace mayfly::generator {

/// Selects the structs that store their unknown fields: those that a component holds in a list, map, optional, oneof or
/// box, and unused ones, since another schema may import them for that purpose. Other structs get no extra member.
class Carriers {
 public:
  explicit Carriers(const detail::SchemaModel& model);

  [[nodiscard]] bool contains(const google::protobuf::Descriptor& message) const;

 private:
  void visit(const detail::MessageType& type, bool is_in_component, bool is_in_blob);
  void visit(const detail::CommandType& command);

  std::set<std::string, std::less<>> used_;
  std::set<std::string, std::less<>> in_components_;
  std::set<std::string, std::less<>> in_blobs_;
};

}  // namespace mayfly::generator
