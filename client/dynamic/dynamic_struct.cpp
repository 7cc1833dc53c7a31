#include "dynamic_struct.h"

#include <algorithm>
#include <map>
#include <memory>

#include "mayfly/reactive/item_buffer.h"
#include "schema/message_type.h"

namespace mayfly::detail {

DynamicStruct::DynamicStruct(const ComponentType& type)
    : DynamicTypeInfo(type.name, {.alignment = WrapperTypeInfo::wrapper_alignment}),
      scalars_(type),
      blob_offset_(round_up(scalars_.size, alignment)),
      blob_count_(type.blobs.size()) {
  size = std::max(round_up(blob_offset_ + blob_count_ * sizeof(std::string), alignment), alignment);
  Cursor cursor;
  add_table(*type.message, cursor);
  tables_.front().with_scratch = [](const MessageTable& table, bool (*use)(void*, void*), void* context) {
    const DynamicStruct& self = *static_cast<const Table&>(table).owner;
    ItemBuffer scratch(self);
    self.construct(scratch.room_for(1), nullptr);
    scratch.commit(1);
    return use(context, scratch.at(0));
  };
  if (blob_count_ == 0) return;
  destroy = [](const TypeInfo& info, void* value) {
    const auto& self = static_cast<const DynamicStruct&>(info);
    std::destroy_n(self.blobs_of(value), self.blob_count_);
  };
  move_construct = [](const TypeInfo& info, void* to, void* from) {
    const auto& self = static_cast<const DynamicStruct&>(info);
    std::memcpy(to, from, self.blob_offset_);
    std::uninitialized_move_n(self.blobs_of(from), self.blob_count_, self.blobs_of(to));
  };
}

void DynamicStruct::construct(void* address, const void* from) const {
  const std::size_t plain_size = blob_count_ == 0 ? size : blob_offset_;
  if (from == nullptr) {
    std::memset(address, 0, plain_size);
    std::uninitialized_default_construct_n(blobs_of(address), blob_count_);
  } else {
    std::memcpy(address, from, plain_size);
    std::uninitialized_copy_n(blobs_of(from), blob_count_, blobs_of(address));
  }
}

bool DynamicStruct::equal(const void* left, const void* right) const {
  return std::memcmp(left, right, blob_offset_) == 0 &&
         std::equal(blobs_of(left), blobs_of(left) + blob_count_, blobs_of(right));
}

const MessageTable& DynamicStruct::add_table(const MessageType& message, Cursor& cursor) {
  Table& table = tables_.emplace_back();
  table.owner = this;
  std::map<int, std::size_t> first_cases;
  for (const FieldType& field : message.fields) {
    FieldTable entry{field.number, field.type, field.shape, field.key_type, field.packed};
    const std::size_t index = table.entries.size();
    const std::size_t first =
        field.shape == Shape::Oneof ? first_cases.emplace(field.oneof, index).first->second : index;
    entry.member = first != index ? table.entries[first].member : table.member_count++;
    if (field.flattens()) {
      entry.message = &add_table(*field.message, cursor);
    } else if (field.shape == Shape::Plain && is_scalar(field.type)) {
      entry.offset = scalars_.offsets[cursor.column++];
    } else {
      entry.offset = first != index ? table.entries[first].offset : blob_offset_ + cursor.blob++ * sizeof(std::string);
      if (field.shape != Shape::Plain) entry.encoded = &field;
    }
    table.entries.push_back(entry);
  }
  table.fields = table.entries;
  return table;
}

std::string* DynamicStruct::blobs_of(const void* value) const {
  return static_cast<std::string*>(at_offset(const_cast<void*>(value), blob_offset_));
}

}  // namespace mayfly::detail
