cmake_minimum_required(VERSION 3.25)
project(Mayfly VERSION 0.1.0 DESCRIPTION "Replication for multiplayer games" LANGUAGES CXX)

option(MAYFLY_BUILD_TESTS "Build Mayfly's tests" OFF)
option(MAYFLY_BUILD_EXAMPLES "Build the arena and the benchmarks" OFF)
option(MAYFLY_WARNINGS_AS_ERRORS "Fail on a warning in Mayfly's own source" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/MayflyDependencies.cmake)
include(cmake/MayflyTargets.cmake)

set(MAYFLY_PROTO_DIR "${PROJECT_SOURCE_DIR}/proto" CACHE INTERNAL "Where mayfly/options.proto is")
include(cmake/MayflySchema.cmake)

add_subdirectory(common/src/schema)
add_subdirectory(tools/protoc-gen-mayfly)
add_subdirectory(common)
add_subdirectory(client)
add_subdirectory(server)

if(MAYFLY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
