include("${Mayfly_SOURCE_DIR}/cmake/MayflySdlDependencies.cmake")

mayfly_add_module(sdl PACKAGE Sdl
  SOURCES sdl_window.cpp text_cache.cpp
  PUBLIC graphics)
target_link_libraries(mayfly_sdl PUBLIC SDL2::SDL2 PRIVATE SDL2_image::SDL2_image SDL2_ttf::SDL2_ttf)
