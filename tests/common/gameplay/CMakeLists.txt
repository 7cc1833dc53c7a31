mayfly_add_test(gameplay_tests
  SOURCES collision_test.cpp motion_test.cpp ray_test.cpp trace_test.cpp tween_test.cpp
  LIBRARIES mayfly::gameplay mayfly::testing game_schema nlohmann_json::nlohmann_json)
target_compile_definitions(gameplay_tests PRIVATE MAYFLY_TEST_DATA="${Mayfly_SOURCE_DIR}/tests/data")
