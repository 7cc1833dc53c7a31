find_package(GTest REQUIRED)
include(GoogleTest)
if(MINGW AND CMAKE_CROSSCOMPILING)
  # GNU ld takes minutes over unoptimised batches, and LLD a second.
  add_link_options("-B${CMAKE_CURRENT_SOURCE_DIR}/windows/lld" -fno-use-linker-plugin)
endif()

# Lets a test include any header of the modules that it links, as "<module>/<header>".
function(mayfly_see_private_headers target)
  mayfly_use_exports(${target})
  foreach(folder client common server tests tools/mayfly)
    target_include_directories(${target} PRIVATE "${Mayfly_SOURCE_DIR}/${folder}")
  endforeach()
endfunction()

function(mayfly_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILTER" "SOURCES;LIBRARIES;PROPERTIES")
  add_executable(${name} ${arg_SOURCES})
  mayfly_see_private_headers(${name})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
  mayfly_compile_in_batches(${name})
  # Tests spend their time compiling, not running.
  mayfly_skip_optimisation(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "${arg_FILTER}"
    PROPERTIES TIMEOUT 120 ${arg_PROPERTIES})
endfunction()

function(add_end_to_end_test name seconds)
  add_test(NAME EndToEnd.${name} COMMAND ${ARGN})
  set_tests_properties(EndToEnd.${name} PROPERTIES TIMEOUT ${seconds} LABELS end_to_end)
endfunction()

set(transports tcp tls wss)
if(MAYFLY_WITH_QUIC)
  list(APPEND transports quic)
endif()

# For a script whose servers are started by scripts/processes.sh.
function(add_test_on_each_transport name seconds)
  foreach(transport IN LISTS transports)
    add_end_to_end_test(${name}/${transport} ${seconds} ${ARGN})
    set_tests_properties(EndToEnd.${name}/${transport} PROPERTIES ENVIRONMENT TRANSPORT=${transport})
  endforeach()
endfunction()

add_subdirectory(common/schema)
add_subdirectory(tools/protoc-gen-mayfly)

mayfly_add_schema(game_schema FILES support/game.proto)
mayfly_add_schema(next_game_schema FILES support/next_game.proto)
mayfly_add_schema(grown_game_schema FILES support/grown_game.proto)
mayfly_add_schema(lists_game_schema FILES support/lists_game.proto)
mayfly_add_schema(other_game_schema FILES support/other_game.proto)
add_library(test_support STATIC support/log.cpp)
mayfly_add_platform_sources(test_support support/shared_library support/system)
mayfly_use_exports(test_support)
target_include_directories(test_support PRIVATE .)
target_link_libraries(test_support PUBLIC game_schema mayfly::testing mayfly::net mayfly::protocol ${CMAKE_DL_LIBS})
foreach(target game_schema grown_game_schema lists_game_schema next_game_schema other_game_schema test_support)
  mayfly_skip_optimisation(${target})
endforeach()

mayfly_add_test(common_tests
  SOURCES
    common/base/id_map_test.cpp
    common/base/printable_test.cpp
    common/ecs/world_test.cpp
    common/world/scene_test.cpp
    common/world/trace_test.cpp
    common/protocol/block_test.cpp
    common/protocol/group_test.cpp
    common/protocol/row_list_test.cpp
    common/net/url_test.cpp
  LIBRARIES mayfly::common mayfly::net mayfly::protocol hwy::hwy nlohmann_json::nlohmann_json)
target_compile_definitions(common_tests PRIVATE MAYFLY_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

mayfly_add_test(replication_tests
  SOURCES
    client/evolution_test.cpp
    client/waiting_test.cpp
    contract/access_test.cpp
    contract/authority_test.cpp
    contract/coming_and_going_test.cpp
    contract/commands_test.cpp
    contract/connections_test.cpp
    contract/deadlines_test.cpp
    contract/emptiness_test.cpp
    contract/flow_test.cpp
    contract/groups_test.cpp
    contract/interest_test.cpp
    contract/kept_references_test.cpp
    contract/lane_test.cpp
    contract/lists_test.cpp
    contract/misuse_test.cpp
    contract/parents_test.cpp
    contract/sharing_test.cpp
    contract/soak_test.cpp
    contract/state_test.cpp
    contract/view_property_test.cpp
    contract/workers_test.cpp
    server/bad_input_test.cpp
    server/players_test.cpp
    server/world_commands_test.cpp
  LIBRARIES test_support lists_game_schema next_game_schema other_game_schema)

if(UNIX)
  add_test(NAME Misuse.TheCompilerSaysWhatToDo
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/contract/misuse_test.sh" "${CMAKE_CXX_COMPILER}"
      "-I$<JOIN:$<TARGET_PROPERTY:game_schema,INCLUDE_DIRECTORIES>,;-I>"
    COMMAND_EXPAND_LISTS)
  add_test(NAME Manual.AgreesWithTheProduct
    COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py" "${PROJECT_SOURCE_DIR}" "$<TARGET_FILE_DIR:mayfly>")

  # It replaces operator new, so it is a program of its own.
  mayfly_add_test(allocation_tests SOURCES client/allocation_test.cpp LIBRARIES test_support)
endif()

add_subdirectory(common/json)
add_subdirectory(common/gameplay)
add_subdirectory(latency)
add_subdirectory(client/c)
if(MAYFLY_BUILD_CSHARP)
  add_subdirectory(client/csharp)
endif()
add_subdirectory(capture)
add_subdirectory(internet)
add_subdirectory(websocket)
add_subdirectory(networks)
add_subdirectory(wire)
add_subdirectory(simulator)
add_subdirectory(server/stock)
add_subdirectory(server/hosting)
add_subdirectory(rooms)
add_subdirectory(world)
add_subdirectory(tools/mayfly)
add_subdirectory(platform)
add_subdirectory(standalone)
add_subdirectory(windows)
# These need SDL, or start processes and open sockets as POSIX does.
if(UNIX)
  add_subdirectory(browser)
  add_subdirectory(client/graphics)
  add_subdirectory(conformance)
  add_subdirectory(client/session)
  add_subdirectory(client/web)
  add_subdirectory(fuzz)
  add_subdirectory(end_to_end)
  add_subdirectory(soak)
  add_subdirectory(tools/inspector)
endif()
