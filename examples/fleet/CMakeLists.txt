cmake_minimum_required(VERSION 3.25)
project(Fleet LANGUAGES CXX)

if(NOT TARGET mayfly::server)
  find_package(Mayfly 2 REQUIRED COMPONENTS hosting)
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

mayfly_add_schema(fleet_schema FILES fleet.proto)

add_executable(fleet-host dice.cpp host.cpp shop.cpp)
target_link_libraries(fleet-host PRIVATE fleet_schema mayfly::rooms)

add_executable(fleet-bots bot.cpp bots.cpp)
target_link_libraries(fleet-bots PRIVATE fleet_schema mayfly::client CLI11::CLI11 nlohmann_json::nlohmann_json)
