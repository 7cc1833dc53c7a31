find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

# Adds a GoogleTest program that may reach into the private headers of common/.
function(mayfly_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${Mayfly_SOURCE_DIR}/common/src" "${Mayfly_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
  mayfly_compile_in_batches(${name})
  # Tests spend their time compiling, not running.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

add_subdirectory(common/schema)
add_subdirectory(tools/protoc-gen-mayfly)

mayfly_add_schema(game_schema FILES support/game.proto)
mayfly_add_schema(next_game_schema FILES support/next_game.proto)
mayfly_add_schema(grown_game_schema FILES support/grown_game.proto)
mayfly_add_schema(other_game_schema FILES support/other_game.proto)
add_library(test_support STATIC support/log.cpp)
target_include_directories(test_support PRIVATE .)
target_link_libraries(test_support PUBLIC game_schema mayfly::testing mayfly::transport mayfly::wire)
foreach(target game_schema grown_game_schema next_game_schema other_game_schema test_support)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

mayfly_add_test(common_tests
  SOURCES
    common/ecs/world_test.cpp
    common/frame/scene_test.cpp
    common/frame/trace_test.cpp
    common/replica/block_test.cpp
    common/transport/url_test.cpp
  LIBRARIES mayfly::transport nlohmann_json::nlohmann_json)
target_compile_definitions(common_tests PRIVATE MAYFLY_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

mayfly_add_test(replication_tests
  SOURCES
    client/evolution_test.cpp
    contract/access_test.cpp
    contract/authority_test.cpp
    contract/coming_and_going_test.cpp
    contract/commands_test.cpp
    contract/connections_test.cpp
    contract/flow_test.cpp
    contract/interest_test.cpp
    contract/soak_test.cpp
    contract/state_test.cpp
    contract/view_property_test.cpp
    contract/workers_test.cpp
    server/bad_input_test.cpp
    server/players_test.cpp
    server/world_commands_test.cpp
  LIBRARIES test_support next_game_schema other_game_schema)

# It replaces operator new, so it is a program of its own.
mayfly_add_test(allocation_tests SOURCES client/allocation_test.cpp LIBRARIES test_support)

add_subdirectory(common/dynamic)
add_subdirectory(capture)
add_subdirectory(server/stock)
add_subdirectory(tools/mayfly)
add_subdirectory(end_to_end)
