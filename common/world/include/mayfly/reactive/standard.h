#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mayfly/core/connection.h"
#include "mayfly/core/usage_error.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/schema/codec.h"
#include "mayfly/standard.mayfly.h"

// The types of standard.proto name components and commands by id. These let C++ name them by type.
namespace mayfly {

/// A connection with this attribute may use `mayfly inspect`, which sees everything that a server capture would hold.
inline constexpr std::string_view inspector_attribute = "inspector";

/// An event audience that matches no client.
inline constexpr std::string_view server_only = "mayfly:server";

template <Component T>
inline constexpr std::uint32_t component_id = detail::Reflect<T>::component_id;

template <Component... Ts>
std::vector<std::uint32_t> component_ids() {
  return {component_id<Ts>...};
}

[[nodiscard]] bool satisfies(const Identity& identity, const Rule& rule);

namespace detail {
inline std::array<std::span<const Constraint>, 3> parts_of(const Constraint& constraint) {
  return {constraint.all_of, constraint.any_of, constraint.none_of};
}
}  // namespace detail

/// A rule that matches only this identity.
inline Rule only(const Identity& identity) { return {.any_of = {"identity:" + identity.name}}; }

template <Component... Ts>
void set_readers(Access& access, const Rule& rule) {
  ((access.components[component_id<Ts>].read = rule), ...);
}

template <Component... Ts>
void set_writers(Access& access, const Rule& rule) {
  ((access.components[component_id<Ts>].write = rule), ...);
}

template <Command C>
  requires(!ServerCommand<C>)
void set_callers(Access& access, const Rule& rule) {
  access.components[component_id<typename detail::Reflect<C>::Of>].commands[detail::Reflect<C>::command_id] = rule;
}

/// Throws UsageError for a value that nests too deeply to be encoded.
template <Component... Ts>
EntityTemplate make_template(const Ts&... components) {
  EntityTemplate made;
  [[maybe_unused]] const auto add = [&made](std::uint32_t id, Result<std::string> bytes) {
    if (!bytes) detail::misuse({bytes.error().message});
    made.components[id] = std::move(*bytes);
  };
  (add(component_id<Ts>, encode(components)), ...);
  return made;
}

/// Empty if the template has no `T`, or one that does not decode.
template <Component T>
std::optional<T> find_in(const EntityTemplate& entity) {
  const auto found = entity.components.find(component_id<T>);
  if (found == entity.components.end()) return std::nullopt;
  std::optional<T> value(std::in_place);
  if (!detail::decode_keeping_unknown(detail::Reflect<T>::table(), found->second, &*value)) value.reset();
  return value;
}

}  // namespace mayfly
