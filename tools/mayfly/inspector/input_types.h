#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::tool {

/// The events of a schema that are inputs for prediction.
class InputTypes {
 public:
  InputTypes() = default;
  /// `model` must outlive it.
  explicit InputTypes(const detail::SchemaModel& model);

  [[nodiscard]] bool empty() const { return inputs_.empty(); }
  /// False for a schema from before InputStamp had `corrections`.
  [[nodiscard]] bool counts_corrections() const { return counts_corrections_; }
  /// The corrections that an input's stamp reports. 0 for any other event.
  [[nodiscard]] std::uint32_t corrections_in(const wire::Event& event) const;

 private:
  struct Input {
    const detail::EventType* type;
    std::uint32_t stamp_number;
  };

  /// By component id and event id.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Input> inputs_;
  bool counts_corrections_ = true;
};

}  // namespace mayfly::tool
