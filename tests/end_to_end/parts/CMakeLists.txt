cmake_minimum_required(VERSION 3.25)
project(OptionalParts LANGUAGES CXX)

if(NOT TARGET mayfly::sdl)
  find_package(Mayfly REQUIRED COMPONENTS sdl)
endif()

add_executable(falling_ball falling_ball.cpp)
target_link_libraries(falling_ball PRIVATE mayfly::sdl)
