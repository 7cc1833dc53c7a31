add_library(mayfly_tool STATIC
  bots/bot.cpp
  bots/run_bots.cpp
  bots/bot_group.cpp
  bots/bot_stats.cpp
  captures/cut.cpp
  captures/diff.cpp
  captures/info.cpp
  captures/lines.cpp
  captures/opening.cpp
  captures/run.cpp
  captures/replay_stream.cpp
  captures/state.cpp
  captures/summary.cpp
  captures/replay_server.cpp
  captures/traffic.cpp
  credentials.cpp
  lines/line_choice.cpp
  lines/tick_printer.cpp
  schema_check.cpp
  terminal/progress_bar.cpp
  terminal/standard_streams.cpp
  watch/console.cpp
  watch/console_line.cpp
  watch/watch.cpp
  watch/watcher.cpp)
mayfly_configure_target(mayfly_tool)
mayfly_compile_in_batches(mayfly_tool)
target_include_directories(mayfly_tool PUBLIC . "${Mayfly_SOURCE_DIR}/server/src" "${Mayfly_SOURCE_DIR}/client/src"
  "${Mayfly_SOURCE_DIR}/server/hosting/src")
target_link_libraries(mayfly_tool PUBLIC mayfly_dynamic mayfly::capture mayfly::server mayfly::transport mayfly::client
  mayfly::hosting)

add_subdirectory(inspector)

mayfly_add_program(mayfly MAIN main.cpp LIBRARIES mayfly_inspector mayfly_tool)
add_executable(mayfly::tool ALIAS mayfly)
set_target_properties(mayfly PROPERTIES EXPORT_NAME tool)
install(TARGETS mayfly EXPORT MayflyTargets)
