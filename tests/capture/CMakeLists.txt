mayfly_add_test(capture_tests
  SOURCES
    client_view_test.cpp
    controls_test.cpp
    damage_test.cpp
    recording_test.cpp
    replay_property_test.cpp
    rerun_test.cpp
    threads_test.cpp
    tools_test.cpp
    version_test.cpp
  LIBRARIES mayfly::captures mayfly::lines test_support grown_game_schema next_game_schema other_game_schema
    $<IF:$<TARGET_EXISTS:zstd::libzstd_shared>,zstd::libzstd_shared,zstd::libzstd_static>)
target_compile_definitions(capture_tests PRIVATE MAYFLY_TEST_DATA="${Mayfly_SOURCE_DIR}/tests/data")
