#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "sdl_handle.h"

namespace mayfly::detail {

/// Caches lines of text as white textures. An entry is evicted after a frame that does not draw it.
class TextCache {
 public:
  struct Rendered {
    SdlHandle<SDL_Texture> texture;
    int width = 0;
    int height = 0;
    bool is_used = false;
  };

  TextCache(SDL_Renderer& renderer, SdlHandle<TTF_Font> font) : renderer_(renderer), font_(std::move(font)) {}

  /// The result's texture is null if there is nothing to draw.
  const Rendered& find(std::string_view text, int size);
  void end_frame();

 private:
  SDL_Renderer& renderer_;
  SdlHandle<TTF_Font> font_;
  int font_size_ = 0;
  std::map<std::pair<int, std::string>, Rendered> lines_;
};

}  // namespace mayfly::detail
