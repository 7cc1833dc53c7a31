#pragma once

#include <array>
#include <cstdint>
#include <glm/vec4.hpp>
#include <span>
#include <string_view>

#include "mayfly/gameplay/transform.h"

namespace mayfly {

/// Red, green, blue and opacity, each from 0 to 1.
using Color = glm::vec4;

/// From 0xRRGGBB.
constexpr Color rgb(std::uint32_t hex, float opacity = 1) {
  const auto channel = [hex](unsigned shift) { return static_cast<float>(hex >> shift & 0xFFU) / 255; };
  return {channel(16), channel(8), channel(0), opacity};
}

/// A handle to an image that a renderer has loaded. 0 is no texture.
enum class Texture : std::uint32_t {};

/// A rectangle of a texture, in coordinates from 0 to 1.
struct TextureRegion {
  Vec2 from{0, 0};
  Vec2 to{1, 1};
};

/// The drawing back end. Positions are in pixels from the top left, and each call draws on top of earlier ones.
class Renderer {
 public:
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  virtual ~Renderer() = default;

  [[nodiscard]] virtual Vec2 size() const = 0;
  virtual void clear(Color color) = 0;
  /// The outline must be convex.
  virtual void fill(std::span<const Vec2> outline, Color color) = 0;
  /// `corners` are the screen positions of the region's top left, top right, bottom right and bottom left.
  virtual void draw_image(Texture texture, const TextureRegion& region, const std::array<Vec2, 4>& corners,
                          Color tint) = 0;
  /// Draws one line of UTF-8, vertically centred on `at`. `align` is 0 for left, 0.5 for centre and 1 for right.
  virtual void draw_text(std::string_view text, Vec2 at, double size, double align, Color color) = 0;
  virtual void present() = 0;

 protected:
  Renderer() = default;
};

}  // namespace mayfly
