#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include "mayfly/vectors.h"

// Conversions to and from glm, which the game must provide.
namespace mayfly {

inline glm::vec3 to_glm(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }
inline glm::dvec3 to_glm(const Position& position) { return {position.x, position.y, position.z}; }
/// The result is normalised, so all zeros becomes the identity.
inline glm::quat to_glm(const Quat& rotation) {
  const Quat unit = normalized(rotation);
  // The order of the constructor's arguments depends on how glm is configured.
  return {unit.w, glm::vec3{unit.x, unit.y, unit.z}};
}

inline Vec3 to_vec3(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }
inline Position to_position(const glm::dvec3& point) { return {point.x, point.y, point.z}; }
inline Quat to_quat(const glm::quat& rotation) { return {rotation.x, rotation.y, rotation.z, rotation.w}; }

}  // namespace mayfly
