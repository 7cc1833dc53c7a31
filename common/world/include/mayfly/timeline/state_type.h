#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "mayfly/predicted.h"
#include "mayfly/timeline/row_converter.h"

namespace mayfly::detail {

/// What a step function's component contributes, so that the code that runs steps is compiled once.
struct StateType {
  const TypeKey* key;
  std::uint32_t id;
  const MessageTable& (*table)();
  std::shared_ptr<void> (*make)();
  const void* (*find)(const World& world, Entity entity);
  bool (*has_authority)(const World& world, Entity entity);
  /// Null without authority.
  void* (*write)(World& world, Entity entity);
  void (*round)(const World& world, void* value);
  void (*set_predicted)(World& world, Entity entity, const void* value, const void* smoothed, bool teleported);
  void (*remove_predicted)(World& world, Entity entity);
};

template <Component T>
inline constexpr StateType state_type{
    &type_key<T>,
    component_id<T>,
    Reflect<T>::table,
    []() -> std::shared_ptr<void> { return std::make_shared<T>(); },
    [](const World& world, Entity entity) -> const void* { return world.find<T>(entity); },
    [](const World& world, Entity entity) { return world.has_authority<T>(entity); },
    [](World& world, Entity entity) -> void* {
      return world.has_authority<T>(entity) ? &world.write<T>(entity) : nullptr;
    },
    [](const World& world, void* value) { world.round(*static_cast<T*>(value)); },
    [](World& world, Entity entity, const void* value, const void* smoothed, bool teleported) {
      world.add(entity, Predicted<T>{*static_cast<const T*>(value), *static_cast<const T*>(smoothed), teleported});
    },
    [](World& world, Entity entity) { world.remove<Predicted<T>>(entity); }};

/// Converts one StateType's values to and from exact rows.
class StateCodec {
 public:
  StateCodec(World& world, const StateType& type);

  [[nodiscard]] const StateType& type() const { return type_; }
  [[nodiscard]] const RowBlender& blender() const { return blender_; }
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
  /// The type must have been used.
  [[nodiscard]] const StateCodec& of(std::uint32_t component) const { return codecs_.at(component); }

 private:
  World& world_;
  std::map<std::uint32_t, StateCodec> codecs_;
};

}  // namespace mayfly::detail
