#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mayfly/core/compiler.h"
#include "mayfly/ecs/entity.h"

namespace mayfly::detail {

template <class T>
concept TemporaryType = std::derived_from<typename T::lifetime, Temporary>;

template <class T>
concept ReactiveType = std::same_as<typename T::lifetime, Reactive>;

/// A query that names such a type also matches removed entities.
template <class T>
concept OutlivingType = ReactiveType<T> || requires { typename T::outlives_entity; };

/// It avoids RTTI, which game engines often disable.
template <class T>
constexpr std::string_view type_name() {
#if defined(_MSC_VER) && !defined(__clang__)
  const std::string_view signature = __FUNCSIG__;
  const std::size_t start = signature.find("type_name<") + 10;
  return signature.substr(start, signature.rfind(">(") - start);
#else
  const std::string_view signature = __PRETTY_FUNCTION__;
  const std::size_t start = signature.find("T = ") + 4;
  const std::size_t semicolon = signature.find(';', start);
  return signature.substr(start, (semicolon == std::string_view::npos ? signature.size() - 1 : semicolon) - start);
#endif
}

/// Its address tells a program and its shared libraries apart.
MAYFLY_PER_LIBRARY inline char library_marker = 0;

/// A type's identity. A program and each of its DLLs have their own key for a type, so compare keys with ==.
struct TypeKey {
  std::string_view name;
  /// 0 for a type that is made at run time, which equals only itself.
  std::size_t size{};
  const char* library{};

  /// Whether the name could also be that of another type, as in an unnamed namespace or a function.
  [[nodiscard]] bool is_local() const;

  bool operator==(const TypeKey& other) const {
    return this == &other || (library != other.library && size == other.size && name == other.name && !is_local());
  }
};

template <class T>
inline constexpr TypeKey type_key{type_name<T>(), sizeof(T), &library_marker};

/// The type-erased operations that a Pool needs, so that Pool is compiled once and not once per component. Each is
/// given this description, which is all that a type made at run time has.
struct TypeInfo {
  const TypeKey* key{};
  std::size_t size{};
  std::size_t alignment{};
  bool temporary{};
  /// Null for a trivially destructible type.
  void (*destroy)(const TypeInfo& type, void* value){};
  /// Null for a temporary type, which never moves, and for a type whose bytes can be copied.
  void (*move_construct)(const TypeInfo& type, void* to, void* from){};

  void move(void* to, void* from) const {
    move_construct != nullptr ? move_construct(*this, to, from) : void(std::memcpy(to, from, size));
  }
};

template <class T>
void destroy_as(const TypeInfo& /*type*/, void* value) {
  static_cast<T*>(value)->~T();
}

template <class T>
void move_as(const TypeInfo& /*type*/, void* to, void* from) {
  ::new (to) T(std::move(*static_cast<T*>(from)));
}

template <class T>
constexpr TypeInfo describe_type() {
  TypeInfo info{&type_key<T>, sizeof(T), alignof(T), TemporaryType<T>};
  if constexpr (!std::is_trivially_destructible_v<T>) info.destroy = destroy_as<T>;
  if constexpr (!TemporaryType<T>) {
    static_assert(std::is_move_constructible_v<T>, "a component must be movable: hold it through a std::unique_ptr");
    if constexpr (!std::is_trivially_copyable_v<T>) info.move_construct = move_as<T>;
  }
  return info;
}

template <class T>
inline constexpr TypeInfo type_info = describe_type<T>();

}  // namespace mayfly::detail
