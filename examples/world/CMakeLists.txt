cmake_minimum_required(VERSION 3.25)
project(World LANGUAGES CXX)

if(NOT TARGET mayfly::server)
  find_package(Mayfly 2 REQUIRED COMPONENTS hosting)
endif()

mayfly_add_schema(world_schema FILES world.proto)

add_executable(world-server server.cpp)
target_link_libraries(world-server PRIVATE world_schema mayfly::hosting)

add_executable(world-bots bots.cpp)
target_link_libraries(world-bots PRIVATE world_schema mayfly::client)
