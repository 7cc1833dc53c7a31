#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>

#include "schema/message_type.h"

namespace mayfly::detail {

/// Estimates, on the high side, the memory that values take in their generated structs. Two bytes on the wire can
/// become hundreds there, so it is asked before they are decoded. The types must outlive it.
class DecodedSize {
 public:
  /// About its sizeof.
  std::size_t of_struct(const MessageType& type);
  /// What the struct's strings, lists, maps and boxes allocate for these bytes, as far as they can be read.
  std::size_t of_contents(const MessageType& type, std::string_view bytes);

 private:
  std::size_t of_member(const FieldType& field);
  std::size_t of_element(const FieldType& field);

  std::unordered_map<const MessageType*, std::size_t> struct_sizes_;
};

}  // namespace mayfly::detail
