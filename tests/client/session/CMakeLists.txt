# Every object of these libraries is linked, so none of them can need a library that the program lacks.
add_executable(bare_client bare_client.cpp)
mayfly_use_exports(bare_client)
mayfly_skip_optimisation(bare_client)
target_include_directories(bare_client PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(bare_client PRIVATE mayfly::session)
set_target_properties(bare_client PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin"
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,mayfly::session,mayfly::protocol,mayfly::schema,mayfly::base")
add_test(NAME Session.NeedsNoAsioOpenSslZstdOrThreads
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/dependencies_test.sh" "$<TARGET_FILE:bare_client>")

mayfly_add_test(session_tests SOURCES session_test.cpp LIBRARIES test_support mayfly::room)
target_compile_definitions(session_tests PRIVATE BARE_CLIENT="$<TARGET_FILE:bare_client>")
add_dependencies(session_tests bare_client)
