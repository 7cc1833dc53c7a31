#pragma once

#include <cassert>
#include <cstdint>
#include <optional>

#include "mayfly/reactive/standard.h"
#include "protocol/journal.h"
#include "schema/binding.h"

namespace mayfly::detail {

/// Reads a standard component that controls the server, such as Access. It reads the replica and not the world, so it
/// sees every accepted write, whoever made it. Constructing one makes each write to `T` touch its entity in the
/// journal.
template <Component T>
class TypedRows {
 public:
  explicit TypedRows(Journal& journal)
      : replica_(journal.replica()),
        type_(*replica_.model().find_component(component_id<T>)),
        binding_(type_, Reflect<T>::table()) {
    journal.table(type_.index).watched = true;
  }

  [[nodiscard]] bool empty() const { return replica_.table(type_.index).row_count() == 0; }

  [[nodiscard]] std::optional<T> read(std::uint32_t slot) const {
    const std::optional<RowRef> row = replica_.find_in_slot(slot, type_.id);
    if (!row) return std::nullopt;
    T value;
    [[maybe_unused]] const bool loaded = binding_.load_all(replica_.view(*row), &value);
    assert(loaded);
    return value;
  }

 private:
  Replica& replica_;
  const ComponentType& type_;
  Binding binding_;
};

}  // namespace mayfly::detail
