#pragma once

#include <cstdint>
#include <map>
#include <type_traits>
#include <vector>

namespace mayfly {

/// The fields of component `T` that changed in one tick, each as a std::optional, and that `server_tick`.
/// protoc-gen-mayfly defines it for each component.
template <class T>
struct Update;

/// What an Update says of a map field.
template <class Key, class Value>
struct MapUpdate {
  std::map<Key, Value> set{};
  std::vector<Key> erased{};

  bool operator==(const MapUpdate&) const = default;
};

namespace detail {

struct MessageTable;

/// protoc-gen-mayfly specialises this for each generated type:
///
///   any message  static const MessageTable& table();
///   a component  static constexpr std::uint32_t component_id, member_count;
///                static void describe(const T& before, const T& after, const bool* changed, Update<T>& update);
///   an event     static constexpr std::uint32_t event_id;    using Of = the component;
///   a command    static constexpr std::uint32_t command_id;  using Of = the component, or void for the server;
///
/// `changed` has one flag for each member of `T`. `before` is read only for maps.
template <class T>
struct Reflect {};

}  // namespace detail

template <class T>
concept Message = requires { detail::Reflect<T>::table(); };

template <class T>
concept Component = requires { detail::Reflect<T>::component_id; };

template <class T>
concept Event = requires { detail::Reflect<T>::event_id; };

/// A command type names its `Request` and `Response`.
template <class T>
concept Command = requires { detail::Reflect<T>::command_id; };

/// A command without `of`, which goes to the server and not to an entity.
template <class T>
concept ServerCommand = Command<T> && std::is_void_v<typename detail::Reflect<T>::Of>;

}  // namespace mayfly
