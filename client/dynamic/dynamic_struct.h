#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "dynamic_type_info.h"
#include "mayfly/schema/table.h"
#include "schema/fields.h"
#include "schema/model.h"
#include "schema/scalar_layout.h"

namespace mayfly::detail {

/// A component's struct, laid out at run time: its columns as ScalarLayout places them, and then a std::string of
/// Protobuf bytes for each blob.
class DynamicStruct final : public DynamicTypeInfo {
 public:
  /// `type` must outlive it.
  explicit DynamicStruct(const ComponentType& type);

  [[nodiscard]] const MessageTable& table() const { return tables_.front(); }
  /// Constructs a default value when `from` is null.
  void construct(void* address, const void* from) const;
  [[nodiscard]] bool equal(const void* left, const void* right) const;

 private:
  struct Table : MessageTable {
    const DynamicStruct* owner = nullptr;
    std::vector<FieldTable> entries;
  };
  /// The next leaves, in the order that Layout assigns them.
  struct Cursor {
    std::size_t column = 0;
    std::size_t blob = 0;
  };

  const MessageTable& add_table(const MessageType& message, Cursor& cursor);
  [[nodiscard]] std::string* blobs_of(const void* value) const;

  ScalarLayout scalars_;
  std::size_t blob_offset_;
  std::size_t blob_count_;
  /// One for the component, and one for each plain message inside it. All offsets count from the start of the struct.
  std::deque<Table> tables_;
};

}  // namespace mayfly::detail
