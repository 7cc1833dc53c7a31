mayfly_add_module(cli NO_INSTALL
  SOURCES credentials.cpp rooms.cpp schema_check.cpp
  PRIVATE bots captures connector flags inspector json store watch)

mayfly_add_program(mayfly MAIN main.cpp
  LIBRARIES mayfly::bots mayfly::captures mayfly::cli mayfly::inspector mayfly::new mayfly::sessions mayfly::store mayfly::watch)
add_executable(mayfly::tool ALIAS mayfly)
set_target_properties(mayfly PROPERTIES EXPORT_NAME tool)
install(TARGETS mayfly EXPORT MayflyTargets)
