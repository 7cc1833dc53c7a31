mayfly_add_module(rooms PACKAGE Hosting
  SOURCES room_acceptor.cpp room_checks.cpp room_host_core.cpp room_link.cpp room_runner.cpp room_scheduler.cpp rooms.cpp
  EXPORTS room_host_core.h
  PUBLIC hosting matchmaking
  PRIVATE cluster http listener room)
target_link_libraries(mayfly_rooms PRIVATE mayfly_prometheus)
