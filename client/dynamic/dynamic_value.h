#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynamic_schema.h"

// Reads and writes the fields of a value by their numbers. These throw ErrorException, and then change nothing.
namespace mayfly::detail {

/// Field numbers, from a value down through the messages inside it.
using FieldPath = std::span<const std::uint32_t>;

/// A field of a type, at any depth.
struct DynamicField {
  /// `path` must outlive it.
  DynamicField(const DynamicType& type, FieldPath path);

  [[nodiscard]] bool is_list() const { return field->shape == Shape::Repeated || field->shape == Shape::Map; }
  /// Such as "game.Health.current (int32)".
  [[nodiscard]] std::string describe() const;

  FieldPath path;
  const MessageType* parent = nullptr;
  const FieldType* field = nullptr;
  /// Set for a column of a component: where it is in the struct.
  std::optional<std::size_t> offset;
};

/// A view of a value. A scalar is a 64-bit integer, as in scalar.h.
class DynamicValue {
 public:
  DynamicValue(const DynamicType& type, void* data) : type_(type), data_(data) {}

  [[nodiscard]] const DynamicType& type() const { return type_; }
  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::string encode() const;
  /// Like encode(), but in the form that a generated struct would send.
  [[nodiscard]] std::string encode_canonical() const;
  /// Like encode(), but without a component's columns.
  [[nodiscard]] std::string encode_blobs() const;
  /// Replaces the whole value.
  void decode(std::string_view bytes) const;

  /// False for a field that has its default value, unless it is optional or a case of a oneof and has been set.
  [[nodiscard]] bool has(const DynamicField& at) const;
  void clear(const DynamicField& at) const { write(at, {}); }

  [[nodiscard]] std::int64_t scalar(const DynamicField& at) const;
  void set_scalar(const DynamicField& at, std::int64_t scalar) const;
  /// The contents of a string, of bytes, or of a message.
  [[nodiscard]] std::string payload(const DynamicField& at) const;
  void set_payload(const DynamicField& at, std::string_view payload) const;
  /// Each item is the bytes of a DynamicSchema::item_of().
  [[nodiscard]] std::vector<std::string> items(const DynamicField& at) const;
  void set_items(const DynamicField& at, std::span<const std::string> items) const;

 private:
  /// The field's occurrences, with their tags.
  [[nodiscard]] std::string read(const DynamicField& at) const;
  void write(const DynamicField& at, std::string_view occurrences) const;
  /// The bytes of at least the outermost field with this number.
  [[nodiscard]] std::string_view bytes_with(std::uint32_t number, std::string& buffer) const;

  const DynamicType& type_;
  void* data_;
};

}  // namespace mayfly::detail
