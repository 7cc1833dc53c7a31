mayfly_add_module(room_testing PACKAGE Hosting
  SOURCES room_rig.cpp
  PUBLIC rooms testing
  PRIVATE cluster listener)
target_link_libraries(mayfly_room_testing PRIVATE mayfly_prometheus)
