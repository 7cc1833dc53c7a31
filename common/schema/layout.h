#pragma once

#include <google/protobuf/descriptor.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "message_type.h"
#include "model.h"

namespace mayfly::detail {

/// Flattens the components of one schema into columns and blobs.
class Layout {
 public:
  /// Fills in the columns and blobs of `component`, which `descriptor` declares. Throws SchemaError.
  void flatten(const google::protobuf::Descriptor& descriptor, ComponentType& component);

 private:
  void add_fields(const MessageType& message, double precision);

  const google::protobuf::Descriptor* descriptor_ = nullptr;
  ComponentType* component_ = nullptr;
  std::vector<std::uint32_t> path_;
  std::size_t field_count_ = 0;
};

}  // namespace mayfly::detail
