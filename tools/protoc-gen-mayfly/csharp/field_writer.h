#pragma once

#include <string>
#include <vector>

#include "../structs.h"

namespace mayfly::generator::csharp {

using Lines = std::vector<std::string>;

/// The C# for one field of a struct. A list, a map or a box is a private member behind a property: that keeps it from
/// being changed through a copy of the struct, and lets a struct hold its own type.
class FieldWriter {
 public:
  FieldWriter(const detail::SchemaModel& model, const FieldDescriptor& field);

  [[nodiscard]] const FieldDescriptor& descriptor() const { return field_; }
  /// The type of the public member.
  [[nodiscard]] std::string member_type() const;
  /// The private member, if there is one.
  [[nodiscard]] Lines storage() const;
  [[nodiscard]] Lines member() const;

  // The parts of IMessage.Read(): a local variable, the cases of its switch, and what follows the loop.
  [[nodiscard]] Lines before_reading() const;
  [[nodiscard]] Lines read() const;
  [[nodiscard]] Lines after_reading() const;
  [[nodiscard]] Lines write() const;

 private:
  [[nodiscard]] bool is_public_field() const;
  [[nodiscard]] bool is_optional() const;
  [[nodiscard]] Lines optional_member() const;
  [[nodiscard]] Lines read_map() const;
  [[nodiscard]] Lines write_list() const;

  const FieldDescriptor& field_;
  const detail::FieldType& type_;
  std::string name_;
  std::string storage_;
  /// The type of one value.
  std::string value_;
};

/// The C# type of one value of a field.
std::string value_type_of(const FieldDescriptor& field);

}  // namespace mayfly::generator::csharp
