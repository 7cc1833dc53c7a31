mayfly_add_test(world_tests SOURCES border_test.cpp crossing_test.cpp failure_test.cpp predicted_crossing_test.cpp
    world_simulator_test.cpp
  LIBRARIES race_schema test_support mayfly::zone PROPERTIES TIMEOUT 600)

if(UNIX)
  add_end_to_end_test(World 300 "${PROJECT_SOURCE_DIR}/scripts/world" "$<TARGET_FILE_DIR:world-server>")
endif()
