mayfly_add_library(graphics EXPORT MayflyGameplayTargets
  src/debug_graphs.cpp
  src/debug_marks.cpp
  src/debug_system.cpp
  src/graphics_system.cpp
  src/painter.cpp)
mayfly_publish_headers(graphics "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_graphics PUBLIC mayfly::client mayfly::gameplay PRIVATE mayfly::wire)
