#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "overlap.h"
#include "space.h"

namespace mayfly::detail {

Contact make_contact(Entity other, const Overlap& overlap);

/// Tracks contacts across frames, wakes the sleeping bodies that they disturb, and attaches the contact lists.
class ContactTracker {
 public:
  /// Records a contact. Only the first call for a pair in a frame counts.
  void note(const ColliderState& first, const ColliderState& second, const Overlap& overlap);
  /// Attaches this frame's contact lists, which stay valid until the next call.
  void publish(World& world, const Space& space);

 private:
  struct Entry {
    /// The lower handle is first.
    std::pair<Entity, Entity> pair;
    std::size_t order;
    Overlap overlap;
    bool is_solid;
  };

  /// The contacts of one kind, for all entities.
  class Lists {
   public:
    void add(const Entry& entry);
    template <class List>
    void attach(World& world);

   private:
    std::vector<std::pair<Entity, Contact>> pending_;
    std::vector<Contact> contacts_;
  };

  void find_again(World& world, const Space& space, const Entry& entry, bool is_new);
  void miss(World& world, const Space& space, const Entry& entry);

  std::vector<Entry> noted_;
  std::vector<Entry> before_;
  std::vector<Entry> now_;
  Lists pre_, post_, starts_, ends_;
};

}  // namespace mayfly::detail
