#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "mayfly/core/result.h"
#include "mayfly/renderer.h"

struct SDL_Window;

namespace mayfly {

struct WindowOptions {
  std::string title{"Mayfly"};
  int width{1280};
  int height{720};
  /// A TrueType or OpenType file. Without one, text is not drawn.
  std::string font{};
  /// Makes present() wait for vertical sync, if the driver supports it.
  bool vsync{true};
  /// With no display, SDL falls back to drawing offscreen. open() then fails, unless this or SDL_VIDEODRIVER is set.
  bool may_be_unseen{};
};

/// A resizable window, drawn with SDL2. The game reads input events directly from SDL, in the same pixel coordinates.
/// With SDL_VIDEODRIVER=offscreen, no display is needed.
class SdlWindow final : public Renderer {
 public:
  static Result<std::unique_ptr<SdlWindow>> open(const WindowOptions& options = {});
  ~SdlWindow() override;

  /// PNG, JPEG, BMP and whatever else SDL2_image reads. Textures last as long as the window.
  Result<Texture> load_texture(const std::string& file);
  /// Row by row, each pixel as 0xAARRGGBB.
  Result<Texture> make_texture(int width, int height, std::span<const std::uint32_t> pixels);
  /// Saves what has been drawn as a BMP. Call it before present(): in the update of a Draw system that runs last.
  Result<> save_screenshot(const std::string& file) const;
  [[nodiscard]] SDL_Window* handle() const;

  [[nodiscard]] Vec2 size() const override;
  void clear(Color color) override;
  void fill(std::span<const Vec2> outline, Color color) override;
  void draw_image(Texture texture, const TextureRegion& region, const std::array<Vec2, 4>& corners,
                  Color tint) override;
  void draw_text(std::string_view text, Vec2 at, double size, double align, Color color) override;
  void present() override;

 private:
  struct Parts;
  explicit SdlWindow(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly
