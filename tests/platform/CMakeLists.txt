# It has its own copy of Mayfly and of the schema, as a DLL does.
add_library(game_plugin MODULE game_plugin.cpp)
mayfly_see_private_headers(game_plugin)
mayfly_skip_optimisation(game_plugin)
target_link_libraries(game_plugin PRIVATE game_schema mayfly::gameplay mayfly::server)
if(UNIX)
  target_link_options(game_plugin PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/game_plugin.map")
endif()

mayfly_add_test(platform_tests SOURCES files_test.cpp libraries_test.cpp
  LIBRARIES test_support mayfly::gameplay mayfly::hosting mayfly::json)
target_compile_definitions(platform_tests PRIVATE GAME_PLUGIN="$<TARGET_FILE:game_plugin>")
add_dependencies(platform_tests game_plugin)
