#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mayfly/schema/value_type.h"

// Generated code describes each struct with these tables, and one codec in the library reads them. So a field costs a
// line of data, and no code of its own.
namespace mayfly::detail {

struct MessageTable;
class UnknownFields;

/// Reaches the values in a member of any shape but Plain.
struct Container {
  /// `key` is null outside a map. False stops the visit.
  using Visitor = bool (*)(void* context, const void* key, const void* value);

  bool (*each)(const void* member, Visitor visit, void* context){};
  /// The value to decode into: a new element, a reset map value, or the one value, which is kept if it is there.
  void* (*add)(void* member, const void* key){};
  void (*clear)(void* member){};
  /// Called once the value from add() has been decoded. Null when there is nothing to do.
  void (*finish)(void* member){};
};

struct FieldTable {
  std::uint32_t number{};
  /// Of a map's values, too.
  ValueType type{};
  Shape shape{};
  ValueType key_type{};
  bool packed{};
  /// The member's place among the struct's members. The cases of a oneof share one.
  std::uint32_t member{};
  std::size_t offset{};
  const Container* container{};
  /// A function, since tables refer to each other in cycles.
  const MessageTable& (*message)(){};
};

struct MessageTable {
  /// By ascending number.
  std::span<const FieldTable> fields{};
  std::uint32_t member_count{};
  /// Lends `use` a default value on the stack. Only components have it.
  bool (*with_scratch)(bool (*use)(void* context, void* scratch), void* context){};
  /// Null for a struct that drops them.
  UnknownFields& (*unknown_fields)(void* message){};
};

/// Measured on a real object, because offsetof is not defined for every struct that holds a standard container.
inline std::size_t offset_in(const void* object, const void* member) {
  return static_cast<std::size_t>(static_cast<const char*>(member) - static_cast<const char*>(object));
}

template <class T>
bool with_scratch(bool (*use)(void* context, void* scratch), void* context) {
  T scratch{};
  return use(context, &scratch);
}

}  // namespace mayfly::detail
