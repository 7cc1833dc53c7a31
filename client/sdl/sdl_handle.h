#pragma once

#include <SDL.h>
#include <SDL_ttf.h>

#include <memory>

namespace mayfly::detail {

struct SdlDeleter {
  void operator()(SDL_Window* window) const { SDL_DestroyWindow(window); }
  void operator()(SDL_Renderer* renderer) const { SDL_DestroyRenderer(renderer); }
  void operator()(SDL_Texture* texture) const { SDL_DestroyTexture(texture); }
  void operator()(SDL_Surface* surface) const { SDL_FreeSurface(surface); }
  void operator()(TTF_Font* font) const { TTF_CloseFont(font); }
};

template <class T>
using SdlHandle = std::unique_ptr<T, SdlDeleter>;

/// SDL reference-counts initialisation, so this is safe with several windows, or in a game that also uses SDL directly.
class SdlLibraries {
 public:
  SdlLibraries() : has_video_(SDL_InitSubSystem(SDL_INIT_VIDEO) == 0), has_fonts_(has_video_ && TTF_Init() == 0) {}
  SdlLibraries(const SdlLibraries&) = delete;
  SdlLibraries& operator=(const SdlLibraries&) = delete;
  ~SdlLibraries() {
    if (has_fonts_) TTF_Quit();
    if (has_video_) SDL_QuitSubSystem(SDL_INIT_VIDEO);
  }

  [[nodiscard]] bool are_started() const { return has_fonts_; }

 private:
  bool has_video_;
  bool has_fonts_;
};

}  // namespace mayfly::detail
