#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "mayfly/schema/reflect.h"

// Tells what an Update has changed inside a member that is a list or a message.
namespace mayfly {

/// Some adjacent items of a list that were inserted, erased or given new values.
struct ListEdit {
  enum class Kind : std::uint8_t { Insert, Erase, Set };

  Kind kind{};
  /// In the list as the earlier edits have left it. For Insert and Set, that is also the index in the new list.
  std::size_t index{};
  std::size_t count{};

  bool operator==(const ListEdit&) const = default;
};

namespace detail {

// These two are members of the updates that need them. They follow from the values, so comparisons ignore them.

/// The edits of each list that has changed, by the list's offset in the component.
struct ListEdits : std::vector<std::pair<std::size_t, std::vector<ListEdit>>> {
  bool operator==(const ListEdits& /*other*/) const { return true; }
};

/// A bit for each field that is not a plain message, in order of offset in the component.
template <std::size_t count>
struct ChangedFields : std::array<std::uint64_t, count / 64 + 1> {
  bool operator==(const ChangedFields& /*other*/) const { return true; }
};

/// The offset of each bit of ChangedFields.
std::vector<std::size_t> leaf_offsets(const MessageTable& table);
bool any_changed(std::span<const std::size_t> offsets, const std::uint64_t* changed, std::size_t offset,
                 std::size_t size);

/// The offset and the size of a field that is reached by these members.
template <class T, class... Members>
std::pair<std::size_t, std::size_t> locate(Members... path) {
  static const T sample{};
  const auto& field = (sample.*....*path);
  return {static_cast<std::size_t>(reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&sample)),
          sizeof field};
}

}  // namespace detail

/// The edits that turn a list's previous value into the one in `update`, in order. Name a list in a nested message by
/// its path, as in `list_edits(update, &Player::bag, &Bag::items)`.
template <Component T, class Field, class... Members>
std::span<const ListEdit> list_edits(const Update<T>& update, Field T::* member, Members... path) {
  static_assert(
      requires(const T& value) { ((value.*member).*....*path).data(); } ||
          requires(const T& value) { ((value.*member).*....*path).flip(); },
      "list_edits() takes the path to a repeated field");
  const std::size_t offset = detail::locate<T>(member, path...).first;
  for (const auto& [list, edits] : update.mayfly_list_edits) {
    if (list == offset) return edits;
  }
  return {};
}

/// Whether a field of a nested message has changed, as in `has_changed(update, &Player::stats, &Stats::armor)`.
template <Component T, class Field, class Member, class... Members>
bool has_changed(const Update<T>& update, Field T::* member, Member inner, Members... path) {
  static const std::vector<std::size_t> offsets = detail::leaf_offsets(detail::Reflect<T>::table());
  const auto [offset, size] = detail::locate<T>(member, inner, path...);
  return detail::any_changed(offsets, update.mayfly_changed_fields.data(), offset, size);
}

}  // namespace mayfly
