#pragma once

#include <cstddef>
#include <type_traits>
#include <variant>

#include "mayfly/schema/box.h"
#include "mayfly/schema/optional_list.h"
#include "mayfly/schema/table.h"

// The Container for each kind of member. Only generated source files include this header.
namespace mayfly::detail {

template <class Access>
inline constexpr Container container{&Access::each, &Access::add, &Access::clear};

/// For a std::optional or a Box.
template <class Member>
struct OptionalAccess {
  static bool each(const void* member, Container::Visitor visit, void* context) {
    const auto& optional = *static_cast<const Member*>(member);
    return !optional.has_value() || visit(context, nullptr, &*optional);
  }
  static void* add(void* member, const void* /*key*/) {
    auto& optional = *static_cast<Member*>(member);
    return optional.has_value() ? &*optional : &optional.emplace();
  }
  static void clear(void* member) { static_cast<Member*>(member)->reset(); }
};

template <class Member>
struct RepeatedAccess {
  using Value = typename Member::value_type;

  static bool each(const void* member, Container::Visitor visit, void* context) {
    for (const Value& value : *static_cast<const Member*>(member)) {
      if (!visit(context, nullptr, &value)) return false;
    }
    return true;
  }
  static void* add([[maybe_unused]] void* member, const void* /*key*/) {
    if constexpr (std::is_same_v<Value, bool>) {
      return nullptr;  // An element of std::vector<bool> has no address, so the decoder appends it directly.
    } else {
      return &static_cast<Member*>(member)->emplace_back();
    }
  }
  static void clear(void* member) { static_cast<Member*>(member)->clear(); }
};

/// For an OptionalList.
template <class Member>
struct OptionalListAccess {
  using Value = typename Member::value_type;

  static bool each(const void* member, Container::Visitor visit, void* context) {
    if (!is_set_and_empty(member)) return RepeatedAccess<Member>::each(member, visit, context);
    const auto placeholder = unmatchable<Value>();
    return visit(context, nullptr, &placeholder);
  }
  static void* add(void* member, const void* /*key*/) {
    auto& list = *static_cast<Member*>(member);
    // finish() removed the first element as the empty-list placeholder, but more elements follow, so restore it.
    if (is_set_and_empty(member)) list.push_back(unmatchable<Value>());
    return &list.emplace_back();
  }
  static void clear(void* member) { static_cast<Member*>(member)->reset(); }
  static void finish(void* member) {
    auto& list = *static_cast<Member*>(member);
    if (list.size() == 1 && list.front() == unmatchable<Value>()) list.clear();
  }

 private:
  static bool is_set_and_empty(const void* member) {
    return static_cast<const Member*>(member)->is_set() && static_cast<const Member*>(member)->empty();
  }
};

template <class Member>
inline constexpr Container container<OptionalListAccess<Member>>{
    &OptionalListAccess<Member>::each, &OptionalListAccess<Member>::add, &OptionalListAccess<Member>::clear,
    &OptionalListAccess<Member>::finish};

template <class Member>
struct MapAccess {
  static bool each(const void* member, Container::Visitor visit, void* context) {
    for (const auto& [key, value] : *static_cast<const Member*>(member)) {
      if (!visit(context, &key, &value)) return false;
    }
    return true;
  }
  static void* add(void* member, const void* key) {
    auto& value = (*static_cast<Member*>(member))[*static_cast<const typename Member::key_type*>(key)];
    value = typename Member::mapped_type{};
    return &value;
  }
  static void clear(void* member) { static_cast<Member*>(member)->clear(); }
};

/// For the alternative of a oneof's std::variant at `Index`.
template <class Member, std::size_t Index>
struct OneofAccess {
  static bool each(const void* member, Container::Visitor visit, void* context) {
    const auto* active = std::get_if<Index>(static_cast<const Member*>(member));
    return active == nullptr || visit(context, nullptr, unbox(active->value));
  }
  static void* add(void* member, const void* /*key*/) {
    auto* variant = static_cast<Member*>(member);
    if (variant->index() != Index) variant->template emplace<Index>();
    return fill(std::get_if<Index>(variant)->value);
  }
  static void clear(void* member) { static_cast<Member*>(member)->template emplace<0>(); }

 private:
  template <class T>
  static const T* unbox(const T& value) {
    return &value;
  }
  /// An empty box still selects this case, which the wire format can express only as a default message.
  template <class T>
  static const T* unbox(const Box<T>& box) {
    static const T empty{};
    return box ? &*box : &empty;
  }

  template <class T>
  static T* fill(T& value) {
    return &value;
  }
  template <class T>
  static T* fill(Box<T>& box) {
    return box ? &*box : &box.emplace();
  }
};

}  // namespace mayfly::detail
