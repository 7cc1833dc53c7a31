#pragma once

#include <cstdint>
#include <map>
#include <type_traits>
#include <vector>

namespace mayfly {

/// The fields of component `T` that changed in one tick, each as a std::optional, plus the `server_tick`.
/// protoc-gen-mayfly defines it for each component.
template <class T>
struct Update;

/// The changes to a map field in an Update.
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
///                static void describe(const T& before, const T& after, const std::uint64_t* changed,
///                                     std::uint64_t row, Update<T>& update);
///                static void apply(const Update<T>& update, T& value);
///   an event     static constexpr std::uint32_t event_id;    using Of = the component;
///   a command    static constexpr std::uint32_t command_id;  using Of = the component, or void for the server;
///
/// `changed` has a mask for each member of `T`, in which `row` is this value's bit. `before` is read only for maps.
template <class T>
struct Reflect {};

// These names appear in the compiler's error when a concept fails, so each one says what the type lacks.
template <class T>
inline constexpr bool is_a_message_generated_from_a_proto_file = requires { Reflect<T>::table(); };
template <class T>
inline constexpr bool has_option_mayfly_component_in_a_proto_file = requires { Reflect<T>::component_id; };
template <class T>
inline constexpr bool has_option_mayfly_event_in_a_proto_file = requires { Reflect<T>::event_id; };
template <class T>
inline constexpr bool is_an_rpc_with_option_mayfly_command = requires { Reflect<T>::command_id; };

}  // namespace detail

template <class T>
concept Message = detail::is_a_message_generated_from_a_proto_file<T>;

template <class T>
concept Component = detail::has_option_mayfly_component_in_a_proto_file<T>;

/// Applies an update, turning the value from before the update's tick into the value after it.
template <Component T>
void apply_update(const Update<T>& update, T& value) {
  detail::Reflect<T>::apply(update, value);
}

template <class T>
concept Event = detail::has_option_mayfly_event_in_a_proto_file<T>;

/// A command type names its `Request` and `Response`.
template <class T>
concept Command = detail::is_an_rpc_with_option_mayfly_command<T>;

/// A command without `of`, which goes to the server and not to an entity.
template <class T>
concept ServerCommand = Command<T> && std::is_void_v<typename detail::Reflect<T>::Of>;

}  // namespace mayfly
