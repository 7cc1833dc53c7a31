#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>

#include "schema/message_type.h"

namespace mayfly::detail {

/// Overestimates the memory that values will take in their generated structs. Two bytes on the wire can decode to
/// hundreds, so check before decoding. The MessageTypes must outlive this object.
class DecodedSize {
 public:
  /// Approximates the struct's sizeof.
  std::size_t of_struct(const MessageType& type);
  /// The heap memory of the struct's strings, lists, maps and boxes. Counting stops at a malformed field.
  std::size_t of_contents(const MessageType& type, std::string_view bytes);

 private:
  std::size_t of_member(const FieldType& field);
  std::size_t of_element(const FieldType& field);

  std::unordered_map<const MessageType*, std::size_t> struct_sizes_;
};

}  // namespace mayfly::detail
