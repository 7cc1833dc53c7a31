#include <SDL_image.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <optional>
#include <vector>

#include "mayfly/sdl.h"
#include "text_cache.h"

namespace mayfly {

using detail::SdlHandle;

namespace {

Error sdl_error(ErrorCode code, const std::string& what) { return {code, what + ": " + SDL_GetError()}; }

SDL_Color to_sdl(Color color) {
  const auto channel = [](float value) {
    return static_cast<Uint8>(std::lround(value > 0 ? std::min(value, 1.0F) * 255 : 0));
  };
  return {channel(color.r), channel(color.g), channel(color.b), channel(color.a)};
}

SDL_FPoint to_sdl(Vec2 point) { return {static_cast<float>(point.x), static_cast<float>(point.y)}; }

}  // namespace

struct SdlWindow::Parts {
  /// Draws `vertices` as a fan.
  void draw_fan(SDL_Texture* texture) {
    indices.clear();
    for (int corner = 2; corner < std::ssize(vertices); ++corner)
      indices.insert(indices.end(), {0, corner - 1, corner});
    if (indices.empty()) return;
    SDL_RenderGeometry(renderer.get(), texture, vertices.data(), static_cast<int>(vertices.size()), indices.data(),
                       static_cast<int>(indices.size()));
  }

  Result<Texture> keep(SDL_Texture* texture, ErrorCode code, const std::string& failure) {
    if (texture == nullptr) return sdl_error(code, failure);
    SDL_SetTextureBlendMode(textures.emplace_back(texture).get(), SDL_BLENDMODE_BLEND);
    return static_cast<Texture>(textures.size());
  }

  detail::SdlLibraries libraries;
  SdlHandle<SDL_Window> window;
  SdlHandle<SDL_Renderer> renderer;
  std::vector<SdlHandle<SDL_Texture>> textures;
  std::optional<detail::TextCache> text;
  std::vector<SDL_Vertex> vertices;
  std::vector<int> indices;
};

SdlWindow::SdlWindow(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

SdlWindow::~SdlWindow() = default;

Result<std::unique_ptr<SdlWindow>> SdlWindow::open(const WindowOptions& options) {
  constexpr int largest = 16384;
  if (std::min(options.width, options.height) < 1 || std::max(options.width, options.height) > largest) {
    return Error{ErrorCode::InvalidArgument, "a window's width and height must be from 1 to 16384"};
  }
  auto parts = std::make_unique<Parts>();
  if (parts->libraries.are_started()) {
    parts->window.reset(SDL_CreateWindow(options.title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                         options.width, options.height, SDL_WINDOW_RESIZABLE));
  }
  if (parts->window) parts->renderer.reset(SDL_CreateRenderer(parts->window.get(), -1, 0));
  if (!parts->renderer) return sdl_error(ErrorCode::DeviceFailed, "cannot open a window");
  const bool is_unseen = std::string_view(SDL_GetCurrentVideoDriver()) == "offscreen";
  if (is_unseen && !options.may_be_unseen && SDL_GetHint(SDL_HINT_VIDEODRIVER) == nullptr) {
    return Error{ErrorCode::DeviceFailed, "cannot open a window: there is no display"};
  }
  SDL_RenderSetVSync(parts->renderer.get(), options.vsync ? 1 : 0);
  SDL_SetRenderDrawBlendMode(parts->renderer.get(), SDL_BLENDMODE_BLEND);
  if (!options.font.empty()) {
    SdlHandle<TTF_Font> font(TTF_OpenFont(options.font.c_str(), 16));
    if (!font) return sdl_error(ErrorCode::FileFailed, "cannot read the font " + options.font);
    parts->text.emplace(*parts->renderer, std::move(font));
  }
  return std::unique_ptr<SdlWindow>(new SdlWindow(std::move(parts)));
}

Result<Texture> SdlWindow::load_texture(const std::string& file) {
  return parts_->keep(IMG_LoadTexture(parts_->renderer.get(), file.c_str()), ErrorCode::FileFailed,
                      "cannot read the image " + file);
}

Result<Texture> SdlWindow::make_texture(int width, int height, std::span<const std::uint32_t> pixels) {
  if (width < 1 || height < 1 || std::int64_t{width} * height != std::ssize(pixels)) {
    return Error{ErrorCode::InvalidArgument,
                 "a texture needs as many pixels as its width times its height, and at least one"};
  }
  SDL_Texture* texture =
      SDL_CreateTexture(parts_->renderer.get(), SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC, width, height);
  if (texture != nullptr) SDL_UpdateTexture(texture, nullptr, pixels.data(), width * 4);
  return parts_->keep(texture, ErrorCode::DeviceFailed, "cannot make a texture");
}

Result<> SdlWindow::save_screenshot(const std::string& file) const {
  const glm::ivec2 pixels = size();
  const SdlHandle<SDL_Surface> surface(
      SDL_CreateRGBSurfaceWithFormat(0, pixels.x, pixels.y, 24, SDL_PIXELFORMAT_BGR24));
  const SDL_Rect all{0, 0, pixels.x, pixels.y};
  if (!surface ||
      SDL_RenderReadPixels(parts_->renderer.get(), &all, SDL_PIXELFORMAT_BGR24, surface->pixels, surface->pitch) != 0) {
    return sdl_error(ErrorCode::DeviceFailed, "cannot read the window's pixels");
  }
  if (SDL_SaveBMP(surface.get(), file.c_str()) != 0) return sdl_error(ErrorCode::FileFailed, "cannot write " + file);
  return {};
}

SDL_Window* SdlWindow::handle() const { return parts_->window.get(); }

Vec2 SdlWindow::size() const {
  glm::ivec2 pixels{};
  SDL_GetWindowSize(handle(), &pixels.x, &pixels.y);
  return pixels;
}

void SdlWindow::clear(Color color) {
  const auto [red, green, blue, opacity] = to_sdl(color);
  SDL_SetRenderDrawColor(parts_->renderer.get(), red, green, blue, opacity);
  SDL_RenderClear(parts_->renderer.get());
}

void SdlWindow::fill(std::span<const Vec2> outline, Color color) {
  const SDL_Color paint = to_sdl(color);
  parts_->vertices.clear();
  for (const Vec2 corner : outline) parts_->vertices.push_back({to_sdl(corner), paint, {}});
  parts_->draw_fan(nullptr);
}

void SdlWindow::draw_image(Texture texture, const TextureRegion& region, const std::array<Vec2, 4>& corners,
                           Color tint) {
  const std::size_t index = static_cast<std::size_t>(texture) - 1;
  if (index >= parts_->textures.size()) return;
  const std::array sources{region.from, Vec2{region.to.x, region.from.y}, region.to, Vec2{region.from.x, region.to.y}};
  parts_->vertices.clear();
  for (std::size_t corner = 0; corner < corners.size(); ++corner) {
    parts_->vertices.push_back({to_sdl(corners[corner]), to_sdl(tint), to_sdl(sources[corner])});
  }
  parts_->draw_fan(parts_->textures[index].get());
}

void SdlWindow::draw_text(std::string_view text, Vec2 at, double size, double align, Color color) {
  if (!parts_->text || std::isnan(size) || size < 2) return;
  // Larger text is stretched, so that zooming in cannot ask for a huge texture.
  constexpr double largest = 128;
  const auto& line = parts_->text->find(text, static_cast<int>(std::lround(std::min(size, largest))));
  if (!line.texture) return;
  const Vec2 extent = Vec2{line.width, line.height} * std::max(size / largest, 1.0);
  const SDL_FPoint corner = to_sdl(glm::round(at - extent * Vec2{align, 0.5}));
  const SDL_FRect place{corner.x, corner.y, to_sdl(extent).x, to_sdl(extent).y};
  const auto [red, green, blue, opacity] = to_sdl(color);
  SDL_SetTextureColorMod(line.texture.get(), red, green, blue);
  SDL_SetTextureAlphaMod(line.texture.get(), opacity);
  SDL_RenderCopyF(parts_->renderer.get(), line.texture.get(), nullptr, &place);
}

void SdlWindow::present() {
  SDL_RenderPresent(parts_->renderer.get());
  if (parts_->text) parts_->text->end_frame();
}

}  // namespace mayfly
