mayfly_add_schema(arena_schema FILES arena.proto)

add_library(arena_game STATIC
  bot.cpp car.cpp flag_system.cpp game_server.cpp movement.cpp npc_system.cpp player_systems.cpp report.cpp rerun.cpp
  rocket_system.cpp shooting.cpp)
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC arena_schema mayfly::client mayfly::gameplay mayfly::server mayfly::testing)
target_compile_definitions(arena_game PUBLIC ARENA_VERSION="${Mayfly_VERSION}")

if(TARGET mayfly::sdl)
  add_library(arena_window STATIC window/controls.cpp window/hud.cpp window/looks.cpp window/play.cpp window/timeline.cpp)
  target_link_libraries(arena_window PUBLIC arena_game mayfly::sdl)
else()
  add_library(arena_window STATIC window/absent.cpp)
  target_link_libraries(arena_window PUBLIC arena_game)
endif()
find_file(ARENA_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts TTF)
target_compile_definitions(arena_window PUBLIC ARENA_FONT="$<$<BOOL:${ARENA_FONT}>:${ARENA_FONT}>")

foreach(library arena_game arena_window)
  mayfly_configure_target(${library})
  mayfly_compile_in_batches(${library})
endforeach()

add_executable(arena-server server_main.cpp)
target_link_libraries(arena-server PRIVATE arena_game mayfly::hosting)
mayfly_configure_target(arena-server)

mayfly_add_program(arena-client MAIN client_main.cpp LIBRARIES arena_window)

add_executable(arena-worker worker_main.cpp)
target_link_libraries(arena-worker PRIVATE arena_game mayfly::worker)
mayfly_configure_target(arena-worker)
