#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "mayfly/frame/system.h"
#include "mayfly/gameplay/figure.h"
#include "mayfly/gameplay/motion.h"

namespace mayfly {

/// Two colliders meet only if the category of each has a bit in the mask of the other.
struct CollisionGroup {
  std::uint32_t category{1};
  std::uint32_t mask{~0U};

  [[nodiscard]] bool meets(CollisionGroup other) const {
    return (category & other.mask) != 0 && (other.category & mask) != 0;
  }
  bool operator==(const CollisionGroup&) const = default;
};

/// It needs a Transform, and is Fixed unless the entity has a Body. One with no area, or that reaches beyond 1e9 or to
/// something that is not a number, takes no part.
struct Collider {
  Figure figure{};
  Vec2 offset{};
  CollisionGroup group{};

  bool operator==(const Collider&) const = default;
};

/// Top is towards negative y.
enum class Side : std::uint8_t { Left, Right, Top, Bottom };

struct Contact {
  /// It may be gone by the time that the contact ends.
  Entity other{};
  /// Where the other is.
  Side side{};
  /// Of length 1, towards the other.
  Vec2 normal{};
  /// What would move this one clear of it.
  Vec2 intersection{};
};

namespace detail {

/// One entity's contacts in this frame, by the other's handle. It is never empty.
class ContactList {
 public:
  using lifetime = Temporary;
  using value_type = Contact;

  explicit ContactList(std::span<const Contact> contacts) : contacts_(contacts) {}
  ContactList(const ContactList&) = delete;  // It does not outlive its frame: take a reference, or copy its items.
  ContactList(ContactList&&) = default;

  [[nodiscard]] const Contact* begin() const { return contacts_.data(); }
  [[nodiscard]] const Contact* end() const { return begin() + size(); }
  [[nodiscard]] std::size_t size() const { return contacts_.size(); }
  [[nodiscard]] const Contact& front() const { return contacts_.front(); }
  [[nodiscard]] const Contact& back() const { return contacts_.back(); }
  const Contact& operator[](std::size_t index) const { return contacts_[index]; }

 private:
  std::span<const Contact> contacts_;
};

}  // namespace detail

/// Every overlap of this frame, as it was found. Bodies that only touch have none.
struct PreCollisions : detail::ContactList {};
/// Those that were pushed apart.
struct PostCollisions : detail::ContactList {};
struct CollisionStarts : detail::ContactList {};
/// Each as it last was.
struct CollisionEnds : detail::ContactList {};

struct Ray {
  Vec2 from{};
  Vec2 to{};
  /// The categories that it can hit.
  std::uint32_t mask{~0U};
  Entity ignore{};
};

/// A ray that starts inside a collider hits it there.
struct RayHit {
  Entity entity{};
  Vec2 point{};
  /// Out of the surface.
  Vec2 normal{};
  double distance{};
};

/// Tests one collider wherever you put it, such as where HistorySystem says that it was. The hit has no entity.
[[nodiscard]] std::optional<RayHit> cast_ray(const Ray& ray, const Collider& collider, const Transform& transform);

struct Slide {
  Vec2 position{};
  std::vector<Contact> contacts{};
};

struct CollisionOptions {
  /// Just after MotionSystem. Only the systems that run later see the contacts.
  double priority{priority::higher + 1};
};

/// Finds the contacts between colliders, and pushes Active bodies out of others by the shortest way, with no bounce,
/// spin or mass. What MotionSystem has moved is swept along its path, and what the game has moved is not.
class CollisionSystem final : public System {
 public:
  explicit CollisionSystem(CollisionOptions options = {});
  ~CollisionSystem() override;

  // These see the colliders where this system last left them.

  /// The nearest hit.
  [[nodiscard]] std::optional<RayHit> cast_ray(const Ray& ray) const;
  /// Where a collider that is in no world ends up, if it slides along the Fixed ones in its way. It changes nothing,
  /// and its result does not depend on the order of the entities, so a predicted step can use it.
  [[nodiscard]] Slide slide(const Collider& collider, const Transform& from, Vec2 step) const;

  void update(World& world, const Frame& frame) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly
