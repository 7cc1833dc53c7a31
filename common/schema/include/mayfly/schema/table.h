#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mayfly/schema/value_type.h"

// Generated code describes each struct with these tables, which a single codec in the library interprets. So a field
// costs one table entry and no code.
namespace mayfly::detail {

struct FieldType;
struct MessageTable;
class UnknownFields;

/// Generated code gives a function, since its tables refer to each other in cycles.
class TableRef {
 public:
  constexpr TableRef() = default;
  constexpr TableRef(const MessageTable& (*find)()) : find_(find) {}
  constexpr TableRef(const MessageTable* table) : table_(table) {}

  const MessageTable& operator()() const { return table_ != nullptr ? *table_ : find_(); }

 private:
  const MessageTable& (*find_)() = nullptr;
  const MessageTable* table_ = nullptr;
};

/// Type-erased access to the values in a member of any shape except Plain.
struct Container {
  /// `key` is null except for maps. Return false to stop.
  using Visitor = bool (*)(void* context, const void* key, const void* value);

  bool (*each)(const void* member, Visitor visit, void* context){};
  /// Returns the value to decode into: a new list element, a reset map value, or the single value, created if absent.
  void* (*add)(void* member, const void* key){};
  void (*clear)(void* member){};
  /// Called once the value from add() has been decoded. Null when there is nothing to do.
  void (*finish)(void* member){};
};

struct FieldTable {
  std::uint32_t number{};
  /// For a map, the type of its values.
  ValueType type{};
  Shape shape{};
  ValueType key_type{};
  bool packed{};
  /// The index of the struct member. The cases of a oneof share one index.
  std::uint32_t member{};
  std::size_t offset{};
  const Container* container{};
  TableRef message{};
  /// Set in place of the two above, in a struct that is laid out at run time. The member is then a std::string with the
  /// field's Protobuf bytes, tags included.
  const FieldType* encoded{};
};

enum class RotationKind : std::uint8_t { None, Angle, Quat };

/// Each shared library has its own copy, so do not compare addresses.
struct MessageTable {
  /// By ascending number.
  std::span<const FieldTable> fields{};
  std::uint32_t member_count{};
  /// Calls `use` with a default-constructed struct. Set only for components.
  bool (*with_scratch)(const MessageTable& table, bool (*use)(void* context, void* scratch), void* context){};
  /// Null if the struct does not store unknown fields.
  UnknownFields& (*unknown_fields)(void* message){};
  RotationKind rotation{};
};

/// Measured on a real object, because offsetof is not defined for every struct that holds a standard container.
inline std::size_t offset_in(const void* object, const void* member) {
  return static_cast<std::size_t>(static_cast<const char*>(member) - static_cast<const char*>(object));
}

template <class T>
bool with_scratch(const MessageTable& /*table*/, bool (*use)(void* context, void* scratch), void* context) {
  T scratch{};
  return use(context, &scratch);
}

}  // namespace mayfly::detail
