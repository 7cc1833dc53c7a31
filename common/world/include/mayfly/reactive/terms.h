#pragma once

#include "mayfly/reactive/world.h"

namespace mayfly::detail {

template <class T>
bool meets_term(const World& world, Entity entity) {
  if constexpr (Term<T>::need == Need::Writable) return world.query<T>().contains(entity);
  return world.has<typename Term<T>::Type>(entity) == (Term<T>::need == Need::Present);
}

/// Like Query::contains(), but it also holds for a removed entity, and takes any list of terms.
template <class... Terms>
bool meets_terms(const World& world, Entity entity) {
  return (world.exists(entity) && ... && meets_term<Terms>(world, entity));
}

}  // namespace mayfly::detail
