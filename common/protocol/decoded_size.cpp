#include "decoded_size.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>
#include "schema/walk.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t word_bytes = 8;
/// The allocator's overhead per block.
constexpr std::size_t block_bytes = 16;
constexpr std::size_t map_node_bytes = 4 * word_bytes + block_bytes;
/// A vector's capacity may be twice its size.
constexpr std::size_t vector_growth = 2;

}  // namespace

std::size_t DecodedSize::of_struct(const MessageType& type) {
  if (const auto known = struct_sizes_.find(&type); known != struct_sizes_.end()) return known->second;
  std::size_t size = 0;
  std::map<int, std::size_t> oneofs;
  for (const FieldType& field : type.fields) {
    const std::size_t member = of_member(field);
    field.shape == Shape::Oneof ? oneofs[field.oneof] = std::max(oneofs[field.oneof], member) : size += member;
  }
  for (const auto& [oneof, largest_case] : oneofs) size += largest_case;
  return struct_sizes_[&type] = std::max(size, word_bytes);
}

std::size_t DecodedSize::of_contents(const MessageType& type, std::string_view bytes) {
  std::size_t size = 0;
  walk_message(type, bytes, [&](const FieldType* field, const WireField& wire) {
    if (field == nullptr) return true;
    if (is_packed(*field, wire))
      return each_packed(wire.payload, field->type,
                         [&](std::uint64_t /*scalar*/) { size += vector_growth * word_bytes; });
    if (field->shape == Shape::Map) size += map_node_bytes + sizeof(std::string) + of_element(*field);
    if (field->shape == Shape::Repeated) size += vector_growth * of_element(*field);
    if (field->boxed) size += block_bytes + of_element(*field);
    const bool is_text = field->shape != Shape::Map && field->message == nullptr && wire.type == WireType::Delimited;
    if (is_text && !wire.payload.empty()) size += block_bytes + wire.payload.size();
    return true;
  });
  return size;
}

std::size_t DecodedSize::of_member(const FieldType& field) {
  if (field.shape == Shape::Repeated) return sizeof(std::vector<bool>);
  if (field.shape == Shape::Map) return sizeof(std::map<int, int>);
  return (field.boxed ? word_bytes : of_element(field)) + (field.shape == Shape::Plain ? 0 : word_bytes);
}

std::size_t DecodedSize::of_element(const FieldType& field) {
  if (field.message != nullptr) return of_struct(*field.message);
  return is_scalar(field.type) ? word_bytes : sizeof(std::string);
}

}  // namespace mayfly::detail
