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

/// An attribute that no client can have. In JSON and in Protobuf bytes, it represents an empty list of attributes.
inline constexpr std::string_view nobody = "mayfly:nobody";

/// A std::vector that distinguishes "unset" from "set but empty", so that a filter does not start to match everything
/// when its last element is removed.
///
/// As a member of a rule, a query or an options struct, the list starts unset. Assigning any value sets it, including
/// `{}`. Only reset() unsets it.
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

  /// The capacity check catches a list that was filled through a std::vector reference and has since been emptied.
  [[nodiscard]] bool is_set() const { return is_set_ || this->capacity() != 0; }
  /// True if the list is unset or contains `value`.
  [[nodiscard]] bool admits(const T& value) const {
    return !is_set() || std::find(this->begin(), this->end(), value) != this->end();
  }
  void reset() { *this = OptionalList(std::nullopt); }

  // These can leave the capacity at zero, so they mark the list as set explicitly.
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
  // A braced argument cannot be deduced by the template above.
  auto insert(typename Vector::const_iterator position, T&& member) {
    return set().insert(position, std::move(member));
  }
  auto insert(typename Vector::const_iterator position, std::initializer_list<T> members) {
    return set().insert(position, members);
  }

  /// A template, so that a comparison with a plain vector uses the vector's operator.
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

/// Protobuf cannot distinguish an empty list from an absent one, so an empty OptionalList is encoded as this single
/// element. It matches nothing, so the filter also works for a reader that does not know the convention.
template <class T>
T unmatchable() {
  T member{};
  if constexpr (std::is_same_v<T, std::string>) member = nobody;
  if constexpr (requires { member.entities; }) member.entities.clear();
  return member;
}

}  // namespace detail
}  // namespace mayfly
