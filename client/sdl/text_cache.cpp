#include "text_cache.h"

namespace mayfly::detail {

const TextCache::Rendered& TextCache::find(std::string_view text, int size) {
  // Text such as a player's name can be any length, but no screen shows more than this.
  constexpr std::size_t longest_line = 1024;
  const auto [entry, is_new] = lines_.try_emplace({size, std::string(text.substr(0, longest_line))});
  Rendered& line = entry->second;
  line.is_used = true;
  if (!is_new) return line;
  if (std::exchange(font_size_, size) != size) TTF_SetFontSize(font_.get(), size);
  const SdlHandle<SDL_Surface> surface(
      TTF_RenderUTF8_Blended(font_.get(), entry->first.second.c_str(), {255, 255, 255, 255}));
  if (surface)
    line = {SdlHandle<SDL_Texture>(SDL_CreateTextureFromSurface(&renderer_, surface.get())), surface->w, surface->h,
            true};
  return line;
}

void TextCache::end_frame() {
  for (auto line = lines_.begin(); line != lines_.end();) {
    line = std::exchange(line->second.is_used, false) ? std::next(line) : lines_.erase(line);
  }
}

}  // namespace mayfly::detail
