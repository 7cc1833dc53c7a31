mayfly_add_schema(arena_schema FILES arena.proto)

add_library(arena_game STATIC bot.cpp flag_system.cpp game_server.cpp npc_system.cpp report.cpp rerun.cpp)
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC arena_schema mayfly::client mayfly::server mayfly::testing)
target_compile_definitions(arena_game PUBLIC ARENA_VERSION="${Mayfly_VERSION}")
mayfly_configure_target(arena_game)
mayfly_compile_in_batches(arena_game)

mayfly_add_program(arena-server MAIN server_main.cpp LIBRARIES arena_game)
mayfly_add_program(arena-client MAIN client_main.cpp LIBRARIES arena_game)
mayfly_add_program(arena-worker MAIN worker_main.cpp LIBRARIES arena_game)
