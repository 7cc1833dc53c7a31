add_library(mayfly_tool STATIC
  bots/bot.cpp
  bots/run_bots.cpp
  bots/swarm.cpp
  bots/tally.cpp
  captures/cut.cpp
  captures/diff.cpp
  captures/info.cpp
  captures/lines.cpp
  captures/opening.cpp
  captures/run.cpp
  captures/screening.cpp
  captures/state.cpp
  captures/summary.cpp
  captures/theatre.cpp
  console.cpp
  console_line.cpp
  line_choice.cpp
  progress_bar.cpp
  schema_check.cpp
  standard_streams.cpp
  watch.cpp
  watcher.cpp)
mayfly_configure_target(mayfly_tool)
mayfly_compile_in_batches(mayfly_tool)
target_include_directories(mayfly_tool PUBLIC . "${Mayfly_SOURCE_DIR}/server/src" PRIVATE "${Mayfly_SOURCE_DIR}/client/src")
target_link_libraries(mayfly_tool PUBLIC mayfly_dynamic mayfly::capture mayfly::server mayfly::transport PRIVATE mayfly::client)

mayfly_add_program(mayfly MAIN main.cpp LIBRARIES mayfly_tool)
target_compile_definitions(mayfly PRIVATE MAYFLY_VERSION="${Mayfly_VERSION}")
install(TARGETS mayfly)
