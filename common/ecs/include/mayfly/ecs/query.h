#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <utility>

#include "mayfly/ecs/entity.h"
#include "mayfly/ecs/pool.h"
#include "mayfly/ecs/registry.h"

namespace mayfly {

/// Yields `T&`, and marks the value to be compared for changes when the frame is sent. A replicated `T` matches only if
/// this peer has authority over it.
template <class T>
struct Write;

/// Filters, which add nothing to the tuple.
template <class T>
struct With;
template <class T>
struct Without;
template <class T>
struct Authoritative;

namespace detail {

enum class Need : std::uint8_t { Present, Absent, Writable };

template <class T, Need need_value>
struct Filter {
  static_assert(std::is_same_v<T, std::remove_cvref_t<T>>, "name a component without const or &; Write<T> writes");

  using Type = T;
  static constexpr Need need = need_value;
  static constexpr bool writes = false;
  static std::tuple<> fetch(Pool& /*pool*/, Entity /*entity*/, std::uint32_t /*slot*/) { return {}; }
};

template <class T>
struct Term : Filter<T, Need::Present> {
  static std::tuple<const T&> fetch(Pool& pool, Entity /*entity*/, std::uint32_t slot) { return {pool.at<T>(slot)}; }
};

template <class T>
struct Term<Write<T>> : Filter<T, Need::Writable> {
  static_assert(!ReactiveType<T>, "reactive components are read-only");

  static constexpr bool writes = true;
  static std::tuple<T&> fetch(Pool& pool, Entity entity, std::uint32_t slot) {
    pool.note_write(entity, pool.state(entity));
    return {pool.at<T>(slot)};
  }
};

template <class T>
struct Term<With<T>> : Filter<T, Need::Present> {};
template <class T>
struct Term<Without<T>> : Filter<T, Need::Absent> {};
template <class T>
struct Term<Authoritative<T>> : Filter<T, Need::Writable> {};

}  // namespace detail

/// A range of tuples: the entity, then a reference for each term that is not a filter.
///
/// The loop's body may change the world in any way. References stay valid to the end of the frame. An entity that
/// matched when the loop began is visited once, if it still matches when its turn comes; a new entity is not visited.
template <class... Terms>
class Query {
  static constexpr std::size_t term_count = sizeof...(Terms);
  static constexpr std::array<detail::Need, term_count> needs{detail::Term<Terms>::need...};
  using Pools = std::array<detail::Pool*, term_count>;
  using TermIndices = std::make_index_sequence<term_count>;

  static_assert((... || (detail::Term<Terms>::need != detail::Need::Absent)),
                "a query needs a term other than Without<T>");

  /// Only a query that includes a reactive or an interpolated component sees removed entities.
  static constexpr detail::EntityState least_state =
      (... ||
       (detail::OutlivingType<typename detail::Term<Terms>::Type> && detail::Term<Terms>::need != detail::Need::Absent))
          ? detail::EntityState::Retired
          : detail::EntityState::Alive;

 public:
  class Iterator {
   public:
    using difference_type = std::ptrdiff_t;
    using value_type = decltype(std::tuple_cat(std::tuple<Entity>{},
                                               detail::Term<Terms>::fetch(std::declval<detail::Pool&>(), {}, 0)...));

    value_type operator*() const { return fetch(TermIndices{}); }
    Iterator& operator++() {
      ++position_;
      settle();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !entity_; }

   private:
    friend Query;

    Iterator(const detail::Registry& registry, const Pools& pools) : registry_(&registry), pools_(pools) {
      for (std::size_t term = 0; term < term_count; ++term) {
        if (needs[term] == detail::Need::Absent || (driver_ && pools[term]->slot_count() >= end_)) continue;
        driver_ = pools[term];
        end_ = driver_->slot_count();
      }
      for (detail::Pool* pool : pools) {
        if (pool != driver_ && end_ != 0) pool->build_index();
      }
      settle();
    }

    void settle() {
      // The pool shrinks only if a frame is run from inside the loop.
      for (; position_ < end_ && position_ < driver_->slot_count(); ++position_) {
        entity_ = driver_->entity_at(position_);
        const bool is_there =
            registry_->are_all_alive() ? static_cast<bool>(entity_) : registry_->state(entity_) >= least_state;
        if (is_there && matches(TermIndices{})) return;
      }
      entity_ = {};
    }

    template <std::size_t... term>
    bool matches(std::index_sequence<term...> /*terms*/) {
      return (... && matches_term<term>());
    }

    template <std::size_t term>
    bool matches_term() {
      const detail::Pool& pool = *pools_[term];
      if (needs[term] != detail::Need::Absent && (term_count == 1 || &pool == driver_)) {
        slots_[term] = position_;
        // Only a temporary type may lack its index, and it is always writable.
        return needs[term] == detail::Need::Present || pool.type().temporary || meets_need<term>(&pool.entry(entity_));
      }
      if (&pool == driver_) return false;
      const detail::Pool::Entry* entry = pool.find(entity_);
      if (entry != nullptr) slots_[term] = entry->slot;
      return meets_need<term>(entry);
    }

    template <std::size_t... term>
    [[nodiscard]] value_type fetch(std::index_sequence<term...> /*terms*/) const {
      return std::tuple_cat(std::tuple<Entity>{entity_},
                            detail::Term<Terms>::fetch(*pools_[term], entity_, slots_[term])...);
    }

    const detail::Registry* registry_;
    Pools pools_;
    const detail::Pool* driver_ = nullptr;
    std::array<std::uint32_t, term_count> slots_{};
    std::uint32_t position_ = 0;
    std::uint32_t end_ = 0;
    Entity entity_;
  };

  [[nodiscard]] Iterator begin() const { return {*registry_, pools_}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }
  [[nodiscard]] bool empty() const { return begin() == end(); }

  /// Whether a loop started now would visit the entity.
  [[nodiscard]] bool contains(Entity entity) const {
    return registry_->state(entity) >= least_state && meets_needs(entity, TermIndices{});
  }

  /// Iterates over every match, but marks none as written.
  [[nodiscard]] std::size_t count() const {
    std::size_t matches = 0;
    for (Iterator match = begin(); match != end(); ++match) ++matches;
    return matches;
  }

 private:
  friend class World;

  Query(const detail::Registry& registry, const Pools& pools) : registry_(&registry), pools_(pools) {}

  template <std::size_t term>
  static bool meets_need(const detail::Pool::Entry* entry) {
    if constexpr (needs[term] == detail::Need::Writable) {
      return entry != nullptr && entry->state.authority != Authority::NotAuthoritative;
    } else {
      return (entry != nullptr) == (needs[term] == detail::Need::Present);
    }
  }

  template <std::size_t... term>
  [[nodiscard]] bool meets_needs(Entity entity, std::index_sequence<term...> /*terms*/) const {
    for (detail::Pool* pool : pools_) pool->build_index();
    return (... && meets_need<term>(pools_[term]->find(entity)));
  }

  const detail::Registry* registry_;
  Pools pools_;
};

}  // namespace mayfly
