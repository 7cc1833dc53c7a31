mayfly_add_test(graphics_tests
  SOURCES debug_test.cpp graphics_test.cpp sdl_test.cpp
  LIBRARIES mayfly::sdl test_support
  PROPERTIES ENVIRONMENT SDL_VIDEODRIVER=offscreen)
target_compile_definitions(graphics_tests PRIVATE FONT="${ARENA_FONT}")
