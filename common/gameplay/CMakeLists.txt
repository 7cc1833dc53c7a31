include("${Mayfly_SOURCE_DIR}/cmake/MayflyGameplayDependencies.cmake")

mayfly_add_module(gameplay PACKAGE Gameplay
  SOURCES collision.cpp contact_tracker.cpp easing.cpp figure.cpp hull.cpp motion.cpp overlap.cpp slider.cpp
    solver.cpp space.cpp sweep.cpp tween.cpp
  PUBLIC timeline world)
# A fused multiply-add rounds differently, and client prediction must match the server.
target_compile_options(mayfly_gameplay PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
target_link_libraries(mayfly_gameplay PUBLIC glm::glm PRIVATE box2d::box2d)
