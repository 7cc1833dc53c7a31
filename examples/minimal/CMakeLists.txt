cmake_minimum_required(VERSION 3.25)
project(minimal LANGUAGES CXX)

set(MAYFLY_GIT_URL "" CACHE STRING "Fetch Mayfly from this repository, instead of finding an installed one")
if(MAYFLY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Mayfly GIT_REPOSITORY "${MAYFLY_GIT_URL}" GIT_TAG main)  # Pin a commit in a real game.
  FetchContent_MakeAvailable(Mayfly)
elseif(NOT TARGET mayfly::server)
  find_package(Mayfly 2 REQUIRED COMPONENTS hosting)
endif()

mayfly_add_schema(minimal_schema FILES game.proto)

add_executable(minimal-server server.cpp)
target_link_libraries(minimal-server PRIVATE minimal_schema mayfly::hosting)

add_executable(minimal-client client.cpp)
target_link_libraries(minimal-client PRIVATE minimal_schema mayfly::client)

enable_testing()
add_test(NAME minimal.ServerAndClient
  COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/test.sh" $<TARGET_FILE:minimal-server> $<TARGET_FILE:minimal-client>)
set_tests_properties(minimal.ServerAndClient PROPERTIES TIMEOUT 30)
