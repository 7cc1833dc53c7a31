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

/// A renderer's name for an image that it has loaded. 0 is none.
enum class Texture : std::uint32_t {};

/// A part of a texture, from 0 to 1 each way.
struct TextureRegion {
  Vec2 from{0, 0};
  Vec2 to{1, 1};
};

/// All that Mayfly needs to draw with. Places are in pixels from the top left, and each call covers the earlier ones.
class Renderer {
 public:
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  virtual ~Renderer() = default;

  [[nodiscard]] virtual Vec2 size() const = 0;
  virtual void clear(Color color) = 0;
  /// The outline is convex.
  virtual void fill(std::span<const Vec2> outline, Color color) = 0;
  /// The corners are those of the region's top left, top right, bottom right and bottom left.
  virtual void draw_image(Texture texture, const TextureRegion& region, const std::array<Vec2, 4>& corners,
                          Color tint) = 0;
  /// One line of UTF-8, with its middle at the height of `at`. `align` is 0 to start there, 0.5 to centre, 1 to end.
  virtual void draw_text(std::string_view text, Vec2 at, double size, double align, Color color) = 0;
  virtual void present() = 0;

 protected:
  Renderer() = default;
};

}  // namespace mayfly
