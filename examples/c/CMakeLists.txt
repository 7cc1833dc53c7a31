cmake_minimum_required(VERSION 3.25)
project(ArenaPlayer LANGUAGES C)

if(NOT TARGET mayfly::c)
  find_package(mayfly_c REQUIRED)
endif()

add_executable(arena-player player.c)
target_link_libraries(arena-player PRIVATE mayfly::c $<$<NOT:$<PLATFORM_ID:Windows>>:m>)
