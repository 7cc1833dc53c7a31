#pragma once

#include <string>
#include <vector>

#include "mayfly/graphics.h"

namespace mayfly {

/// Notes what the latest frame has drawn.
struct LedgerRenderer final : Renderer {
  struct Mark {
    std::vector<Vec2> points;
    Color color;
  };

  Vec2 size() const override { return {800, 600}; }
  void clear(Color) override {
    marks.clear();
    texts.clear();
  }
  void fill(std::span<const Vec2> outline, Color color) override {
    marks.push_back({{outline.begin(), outline.end()}, color});
  }
  void draw_image(Texture, const TextureRegion&, const std::array<Vec2, 4>& corners, Color tint) override {
    fill(corners, tint);
  }
  void draw_text(std::string_view text, Vec2, double, double, Color) override { texts.emplace_back(text); }
  void present() override { ++presented; }

  std::vector<Mark> marks;
  std::vector<std::string> texts;
  int presented = 0;
};

}  // namespace mayfly
