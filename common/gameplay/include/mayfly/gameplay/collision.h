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

/// Two colliders interact only if each one's category has a bit in the other's mask.
struct CollisionGroup {
  std::uint32_t category{1};
  std::uint32_t mask{~0U};

  [[nodiscard]] bool meets(CollisionGroup other) const {
    return (category & other.mask) != 0 && (other.category & mask) != 0;
  }
  bool operator==(const CollisionGroup&) const = default;
};

/// A collider needs a Transform, and is Fixed unless the entity has a Body. It is ignored if it has no area, or if a
/// coordinate is NaN or beyond 1e9.
struct Collider {
  Figure figure{};
  Vec2 offset{};
  CollisionGroup group{};

  bool operator==(const Collider&) const = default;
};

/// Top is towards negative y.
enum class Side : std::uint8_t { Left, Right, Top, Bottom };

struct Contact {
  /// In CollisionEnds, this entity may no longer exist.
  Entity other{};
  /// The side on which `other` is.
  Side side{};
  /// A unit vector towards `other`.
  Vec2 normal{};
  /// The translation that would separate this entity from `other`.
  Vec2 intersection{};
};

namespace detail {

/// One entity's contacts in this frame, sorted by Contact::other. Never empty.
class ContactList {
 public:
  using lifetime = Temporary;
  using value_type = Contact;

  explicit ContactList(std::span<const Contact> contacts) : contacts_(contacts) {}
  ContactList(const ContactList&) = delete;  // Valid for one frame: take a reference, or copy the items.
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

/// Every overlap in this frame, as first detected. Bodies that only touch do not overlap.
struct PreCollisions : detail::ContactList {};
/// The contacts in which the bodies were pushed apart.
struct PostCollisions : detail::ContactList {};
struct CollisionStarts : detail::ContactList {};
/// The contacts that ended in this frame, with their last values.
struct CollisionEnds : detail::ContactList {};

struct Ray {
  Vec2 from{};
  Vec2 to{};
  /// The categories that the ray can hit.
  std::uint32_t mask{~0U};
  Entity ignore{};
};

/// A ray that starts inside a collider hits it at distance 0.
struct RayHit {
  Entity entity{};
  Vec2 point{};
  /// Points out of the surface.
  Vec2 normal{};
  double distance{};
};

/// Tests one collider at any transform, such as a past one from HistorySystem. The hit's `entity` is null.
[[nodiscard]] std::optional<RayHit> cast_ray(const Ray& ray, const Collider& collider, const Transform& transform);

struct Slide {
  Vec2 position{};
  std::vector<Contact> contacts{};
};

struct CollisionOptions {
  /// Just after MotionSystem. Only the systems that run later see the contacts.
  double priority{priority::higher + 1};
};

/// Finds contacts between colliders, and pushes Active bodies out of others by the shortest path, with no bounce, spin
/// or mass. Movement by MotionSystem is swept, to prevent tunnelling. Movement by game code is not.
class CollisionSystem final : public System {
 public:
  explicit CollisionSystem(CollisionOptions options = {});
  ~CollisionSystem() override;

  // These queries use the colliders' positions as of this system's last update.

  /// The nearest hit.
  [[nodiscard]] std::optional<RayHit> cast_ray(const Ray& ray) const;
  /// Moves a free-standing collider by `step`, sliding along Fixed colliders, and returns where it ends up. Suitable
  /// for prediction: it changes nothing, and the result does not depend on the order of the entities.
  [[nodiscard]] Slide slide(const Collider& collider, const Transform& from, Vec2 step) const;

  void update(World& world, const Frame& frame) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly
