mayfly_add_module(cli NO_INSTALL
  SOURCES credentials.cpp schema_check.cpp
  PRIVATE bots captures flags inspector store watch)

mayfly_add_program(mayfly MAIN main.cpp
  LIBRARIES mayfly::bots mayfly::captures mayfly::cli mayfly::inspector mayfly::sessions mayfly::store mayfly::watch)
add_executable(mayfly::tool ALIAS mayfly)
set_target_properties(mayfly PROPERTIES EXPORT_NAME tool)
install(TARGETS mayfly EXPORT MayflyTargets)
