#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "dynamic_struct.h"
#include "mayfly/reactive/channel.h"
#include "mayfly/timeline/state_type.h"

namespace mayfly::detail {

/// Stands in for a component's generated code, so that a World can hold it.
///
/// An update is a value, then its tick, then a bit for each field in order of number. The value has every column, and
/// only the blobs that have changed.
class DynamicComponent final : public ComponentGlue {
 public:
  /// `type` must outlive it. A standard component has the glue of its `compiled` struct, which the library's own code
  /// reads.
  DynamicComponent(const ComponentType& type, const ComponentGlue* compiled);
  DynamicComponent(const DynamicComponent&) = delete;
  DynamicComponent& operator=(const DynamicComponent&) = delete;
  ~DynamicComponent() = default;

  [[nodiscard]] const ComponentType& type() const { return type_; }
  [[nodiscard]] const ScalarLayout& scalars() const { return scalars_; }
  [[nodiscard]] const StateType& state() const { return state_; }
  [[nodiscard]] const TypeInfo& interpolated() const { return *interpolated_; }
  /// An update's tick, and then its bits.
  [[nodiscard]] const std::uint64_t* trailer_of(const void* item) const {
    return static_cast<const std::uint64_t*>(at_offset(item, trailer_offset_));
  }

 private:
  void describe_struct();
  void describe_latency();
  void write_updates(const UpdateBatch& batch, Entity* owner, void* updates) const;
  void copy_changed_blobs(const UpdateBatch& batch, int row, void* item) const;

  const ComponentType& type_;
  ScalarLayout scalars_;
  std::size_t trailer_offset_ = 0;
  StateType state_{};
  const TypeInfo* interpolated_ = nullptr;

  // These are empty where a compiled type serves.
  std::optional<DynamicStruct> struct_;
  std::optional<DynamicTypeInfo> added_;
  std::optional<WrapperTypeInfo> removed_;
  std::optional<DynamicTypeInfo> authority_changes_;
  std::optional<WrapperTypeInfo> own_predicted_;
  std::optional<WrapperTypeInfo> own_interpolated_;

  std::optional<DynamicTypeInfo> received_updates_;
  std::optional<WrapperTypeInfo> update_;
};

}  // namespace mayfly::detail
