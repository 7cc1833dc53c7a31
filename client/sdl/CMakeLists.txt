include("${Mayfly_SOURCE_DIR}/cmake/MayflySdlDependencies.cmake")

mayfly_add_library(sdl EXPORT MayflySdlTargets src/sdl_window.cpp src/text_cache.cpp)
mayfly_publish_headers(sdl "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_sdl PUBLIC mayfly::graphics SDL2::SDL2 PRIVATE SDL2_image::SDL2_image SDL2_ttf::SDL2_ttf)
