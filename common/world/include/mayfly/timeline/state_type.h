#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "mayfly/predicted.h"
#include "mayfly/timeline/row_converter.h"

namespace mayfly::detail {

/// A component, for the code that runs steps and keeps values over time, which is compiled once.
struct StateType {
  [[nodiscard]] const void* find(const World& world, Entity entity) const;
  [[nodiscard]] bool has_authority(const World& world, Entity entity) const;
  /// Null without authority.
  [[nodiscard]] void* write(World& world, Entity entity) const;
  void round(const World& world, void* target) const;

  std::uint32_t id;
  const TypeInfo* value;
  /// Laid out as Predicted<T> is.
  const TypeInfo* predicted;
};

template <Component T>
inline constexpr StateType state_type{component_id<T>, &type_info<T>, &type_info<Predicted<T>>};

/// The members of a Predicted<T>.
struct PredictedParts {
  /// All are null unless the entity is predicted.
  PredictedParts(const World& world, Entity entity, const StateType& type);

  void* value = nullptr;
  void* smoothed = nullptr;
  bool* teleported = nullptr;
};

class ComponentChannel;

/// Converts one StateType's values to and from exact rows.
class StateCodec {
 public:
  StateCodec(World& world, const StateType& type);

  [[nodiscard]] const StateType& type() const { return type_; }
  [[nodiscard]] const RowBlender& blender() const { return blender_; }
  [[nodiscard]] const ComponentChannel& channel() const { return channel_; }
  /// A default value.
  [[nodiscard]] std::shared_ptr<void> make() const;
  void to_row(const void* value, Row& row) const { binding_.to_row(value, row); }
  void from_row(RowView row, void* value) const { binding_.from_row(row, value); }
  /// Rounds as sending does.
  [[nodiscard]] Row rounded(RowView row) const;

  /// Encodes the fields that rounding would change, as in InputsApplied.
  [[nodiscard]] std::string encode_unrounded(RowView row) const;
  /// Replaces each field of a rounded row with its value in `unrounded`, if that rounds to it.
  void refine(Row& row, std::string_view unrounded) const;

 private:
  const World& world_;
  const StateType& type_;
  const ComponentChannel& channel_;
  ExactBinding binding_;
  RowBlender blender_;
  std::shared_ptr<void> scratch_;
};

/// The rule for Parent: an offset from one parent cannot be blended with an offset from another.
RowTeleports link_teleports(World& world);

/// Makes each type's codec on first use.
class StateCodecs {
 public:
  explicit StateCodecs(World& world) : world_(world) {}

  const StateCodec& of(const StateType& type) { return codecs_.try_emplace(type.id, world_, type).first->second; }
  [[nodiscard]] bool has(std::uint32_t component) const { return codecs_.contains(component); }
  /// The type must have been used.
  [[nodiscard]] const StateCodec& of(std::uint32_t component) const { return codecs_.at(component); }

 private:
  World& world_;
  std::map<std::uint32_t, StateCodec> codecs_;
};

}  // namespace mayfly::detail
