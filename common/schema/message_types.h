#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "message_type.h"

namespace mayfly::detail {

class DescriptorSet;

/// Every message of a schema, with no tie to the descriptors that it came from. The messages point to each other.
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
