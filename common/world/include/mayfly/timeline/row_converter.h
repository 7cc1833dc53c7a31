#pragma once

#include <cstdint>
#include <memory>

#include "mayfly/reactive/world.h"
#include "mayfly/timeline/blend.h"
#include "mayfly/timeline/row_blender.h"

namespace mayfly::detail {

/// The part of RowConverter that does not depend on the type.
class ExactBinding {
 public:
  /// Throws UsageError for a component that is not in the world's schema.
  ExactBinding(World& world, const TypeKey& type, std::uint32_t component, const MessageTable& table);

  [[nodiscard]] const ComponentType& layout() const;
  void to_row(const void* value, Row& row) const;
  void from_row(RowView row, void* value) const;

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

/// Converts between a component's struct and an exact row in this build's layout, for the code that works on rows.
template <Component T>
class RowConverter {
 public:
  explicit RowConverter(World& world) : binding_(world, type_key<T>, component_id<T>, Reflect<T>::table()) {}

  [[nodiscard]] RowBlender blender() const { return RowBlender(binding_.layout()); }

  RowView to_row(const T& value, Row& row) const {
    binding_.to_row(&value, row);
    return row.view();
  }
  void from_row(RowView row, T& value) const { binding_.from_row(row, &value); }
  [[nodiscard]] T from_row(RowView row) const {
    T value{};
    from_row(row, value);
    return value;
  }

  [[nodiscard]] RowTeleports to_rows(Teleports<T> teleports) const {
    if (!teleports.when) return {teleports.farther_than};
    return {teleports.farther_than, [self = *this, when = std::move(teleports.when)](RowView from, RowView to) {
              return when(self.from_row(from), self.from_row(to));
            }};
  }

 private:
  ExactBinding binding_;
};

}  // namespace mayfly::detail
