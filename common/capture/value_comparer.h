#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "schema/model.h"

namespace mayfly::detail {

/// Finds the first field in which two values differ, each under its own version of a schema. Fields are matched by
/// number, and those in only one version are ignored.
class ValueComparer {
 public:
  struct Value {
    const MessageType& type;
    std::string_view bytes;
  };
  struct Mismatch {
    std::string field;
    std::string first;
    std::string second;
  };

  ValueComparer(const SchemaModel& first, const SchemaModel& second);
  ValueComparer(const ValueComparer&) = delete;
  ValueComparer& operator=(const ValueComparer&) = delete;
  ~ValueComparer();

  [[nodiscard]] std::optional<Mismatch> compare(Value first, Value second) const;

 private:
  struct Types;
  std::unique_ptr<Types> first_;
  std::unique_ptr<Types> second_;
};

}  // namespace mayfly::detail
