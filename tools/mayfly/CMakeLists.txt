add_library(mayfly_tool STATIC console.cpp console_line.cpp schema_check.cpp standard_streams.cpp watch.cpp watcher.cpp)
mayfly_configure_target(mayfly_tool)
target_include_directories(mayfly_tool PUBLIC . PRIVATE "${Mayfly_SOURCE_DIR}/client/src")
target_link_libraries(mayfly_tool PUBLIC mayfly_dynamic mayfly::transport PRIVATE mayfly::client)

mayfly_add_program(mayfly MAIN main.cpp LIBRARIES mayfly_tool)
target_compile_definitions(mayfly PRIVATE MAYFLY_VERSION="${Mayfly_VERSION}")
install(TARGETS mayfly)
