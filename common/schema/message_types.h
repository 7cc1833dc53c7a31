#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "message_type.h"

namespace mayfly::detail {

class DescriptorSet;

/// Every message type of a schema. The types point to each other, but not into the descriptors that they came from.
class MessageTypes {
 public:
  /// Throws SchemaError.
  explicit MessageTypes(const DescriptorSet& set);
  MessageTypes(const MessageTypes&) = delete;
  MessageTypes& operator=(const MessageTypes&) = delete;

  [[nodiscard]] const MessageType* find(std::string_view name) const;

 private:
  std::map<std::string, MessageType, std::less<>> by_name_;
};

}  // namespace mayfly::detail
