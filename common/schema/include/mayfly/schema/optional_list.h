#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace mayfly {

/// An attribute that no client can have. In JSON and in Protobuf bytes it stands for an empty list of attributes.
inline constexpr std::string_view nobody = "mayfly:nobody";

/// A std::vector that tells "never set" from "set, with no member", so that a filter does not open when it empties.
///
/// As a member of a rule, a query or options it starts unset. Giving it any value sets it, `{}` included, and only
/// reset() unsets it again.
template <class T>
class OptionalList : public std::vector<T> {
  using Vector = std::vector<T>;

 public:
  using Vector::Vector;
  OptionalList() noexcept {}  // NOLINT(modernize-use-equals-default): that would need a complete T
  explicit OptionalList(std::nullopt_t /*unset*/) noexcept : is_set_(false) {}
  OptionalList(Vector members) : Vector(std::move(members)) {}

  OptionalList(const OptionalList& other) : Vector(other), is_set_(other.is_set()) {}
  OptionalList(OptionalList&& other) noexcept : is_set_(other.is_set()) { Vector::swap(other); }
  ~OptionalList() {}  // NOLINT(modernize-use-equals-default): as above

  OptionalList& operator=(OptionalList other) noexcept {
    is_set_ = other.is_set();
    Vector::swap(other);
    return *this;
  }

  /// A list that was filled through a reference to its std::vector shows that by its capacity, even once it is empty.
  [[nodiscard]] bool is_set() const { return is_set_ || this->capacity() != 0; }
  /// Whether it is unset, or has this member.
  [[nodiscard]] bool admits(const T& value) const {
    return !is_set() || std::find(this->begin(), this->end(), value) != this->end();
  }
  void reset() { *this = OptionalList(std::nullopt); }

  // These may leave it with no capacity, so they set it explicitly.
  void clear() { set().clear(); }
  void shrink_to_fit() { is_set() ? set().shrink_to_fit() : void(); }
  void swap(Vector& other) noexcept { set().swap(other); }
  void swap(OptionalList& other) noexcept { other = std::exchange(*this, std::move(other)); }
  void assign(std::initializer_list<T> members) { set().assign(members); }
  template <class First, class Second>
  void assign(First first, Second second) {
    set().assign(std::move(first), std::move(second));
  }
  template <class... Arguments>
  auto insert(typename Vector::const_iterator position, Arguments&&... arguments) {
    return set().insert(position, std::forward<Arguments>(arguments)...);
  }
  // Braces deduce no type.
  auto insert(typename Vector::const_iterator position, T&& member) {
    return set().insert(position, std::move(member));
  }
  auto insert(typename Vector::const_iterator position, std::initializer_list<T> members) {
    return set().insert(position, members);
  }

  /// A template, so that a comparison with a plain vector is the vector's own.
  template <std::same_as<OptionalList> List>
  friend bool operator==(const List& left, const List& right) {
    return left.is_set() == right.is_set() && static_cast<const Vector&>(left) == static_cast<const Vector&>(right);
  }

 private:
  Vector& set() {
    is_set_ = true;
    return *this;
  }

  bool is_set_ = true;
};

namespace detail {

/// Protobuf cannot tell an empty list from an absent one, so an empty OptionalList is written as this one member, which
/// matches nothing. A reader that knows nothing of that still picks nobody.
template <class T>
T unmatchable() {
  T member{};
  if constexpr (std::is_same_v<T, std::string>) member = nobody;
  if constexpr (requires { member.entities; }) member.entities.clear();
  return member;
}

}  // namespace detail
}  // namespace mayfly
