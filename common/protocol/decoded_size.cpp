#include "decoded_size.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "schema/wire.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t word_bytes = 8;
/// What the allocator adds to a block.
constexpr std::size_t block_bytes = 16;
constexpr std::size_t map_node_bytes = 4 * word_bytes + block_bytes;
/// A vector may have room for as many again.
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

std::size_t DecodedSize::of_contents(const MessageType& type, std::string_view bytes, int depth) {
  std::size_t size = 0;
  if (depth > max_nesting) return size;
  each_field(bytes, [&](const WireField& wire) {
    const FieldType* field = type.find(wire.number);
    if (field == nullptr) return true;
    if (field->shape == Shape::Map) {
      size += of_map_entry(*field, wire.payload, depth);
    } else if (field->shape == Shape::Repeated && is_scalar(field->type) && wire.type == WireType::Delimited) {
      each_packed(wire.payload, field->type, [&](std::uint64_t /*scalar*/) { size += vector_growth * word_bytes; });
    } else {
      if (field->shape == Shape::Repeated) size += vector_growth * of_element(*field);
      if (field->boxed) size += block_bytes + of_element(*field);
      size += of_element_contents(*field, wire.payload, depth);
    }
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

std::size_t DecodedSize::of_element_contents(const FieldType& field, std::string_view payload, int depth) {
  if (field.message != nullptr) return of_contents(*field.message, payload, depth + 1);
  return payload.empty() ? 0 : block_bytes + payload.size();
}

std::size_t DecodedSize::of_map_entry(const FieldType& field, std::string_view entry, int depth) {
  std::size_t size = map_node_bytes + sizeof(std::string) + of_element(field);
  each_field(entry, [&](const WireField& half) {
    size += half.number == map_value_number ? of_element_contents(field, half.payload, depth + 1) : half.payload.size();
    return true;
  });
  return size;
}

}  // namespace mayfly::detail
