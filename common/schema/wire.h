#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/schema/value_type.h"

// Protobuf's wire format, one field at a time. The decoder and the validator both read through this, so that they
// cannot disagree about what is well formed.
namespace mayfly::detail {

/// The deepest nesting of messages and map entries inside the outermost message. It bounds the stack, and is below
/// Protobuf's own limit of 100.
inline constexpr int max_nesting = 64;

inline constexpr std::uint32_t map_key_number = 1;
inline constexpr std::uint32_t map_value_number = 2;

enum class WireType : std::uint8_t { Varint, Fixed64, Delimited, StartGroup, EndGroup, Fixed32 };

constexpr WireType wire_type_of(ValueType type) {
  switch (type) {
    case ValueType::Fixed32:
    case ValueType::SFixed32:
    case ValueType::Float:
      return WireType::Fixed32;
    case ValueType::Fixed64:
    case ValueType::SFixed64:
    case ValueType::Double:
      return WireType::Fixed64;
    default:
      return is_scalar(type) ? WireType::Varint : WireType::Delimited;
  }
}

struct WireField {
  std::uint32_t number = 0;
  WireType type{};
  std::uint64_t scalar = 0;
  /// The contents of a length-delimited field.
  std::string_view payload;
  /// The whole field, from its tag on.
  std::string_view bytes;

  [[nodiscard]] bool holds(std::uint32_t field_number, ValueType value_type) const {
    return number == field_number && type == wire_type_of(value_type);
  }
};

class WireReader {
 public:
  explicit WireReader(std::string_view bytes);

  [[nodiscard]] bool done() const { return position() == bytes_.size(); }

  /// False means malformed. A group, which proto3 can only skip, is read as one field.
  [[nodiscard]] bool read_field(WireField& field);
  [[nodiscard]] bool read_scalar(WireType type, std::uint64_t& scalar);

 private:
  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(stream_.CurrentPosition()); }
  bool read_prefix(std::uint64_t& prefix);
  bool read_tag(WireField& field);
  bool read_content(WireField& field, int group_depth);
  bool skip_group(std::uint32_t number, int group_depth);

  std::string_view bytes_;
  google::protobuf::io::CodedInputStream stream_;
};

/// False means that `bytes` is malformed or that `visit` returned false.
template <class Visit>
bool each_field(std::string_view bytes, Visit visit) {
  WireReader reader(bytes);
  WireField field;
  while (!reader.done()) {
    if (!reader.read_field(field) || !visit(field)) return false;
  }
  return true;
}

inline bool starts_with_field(std::string_view bytes, std::uint32_t number) {
  WireField first;
  return !bytes.empty() && WireReader(bytes).read_field(first) && first.number == number;
}

template <class Visit>
bool each_packed(std::string_view payload, ValueType type, Visit visit) {
  WireReader reader(payload);
  std::uint64_t scalar = 0;
  while (!reader.done()) {
    if (!reader.read_scalar(wire_type_of(type), scalar)) return false;
    visit(scalar);
  }
  return true;
}

void append_tag(std::string& out, std::uint32_t number, WireType type);
void append_scalar(std::string& out, WireType type, std::uint64_t scalar);

/// Writes a delimited field whose length is not known yet. Measuring first would walk every value twice; this moves the
/// payload instead, and only when it is longer than 127 bytes.
class DelimitedField {
 public:
  DelimitedField(std::string& out, std::uint32_t number);

  [[nodiscard]] bool empty() const { return out_.size() == payload_; }
  void finish();
  void discard() { out_.resize(start_); }

 private:
  std::string& out_;
  std::size_t start_;
  std::size_t payload_;
};

}  // namespace mayfly::detail
