mayfly_add_module(matchmaking PACKAGE Hosting
  SOURCES matchmaker.cpp matchmaker_creation.cpp matchmaker_search.cpp room_table.cpp seat_table.cpp
  EXPORTS cluster.h matchmaker.h
  PUBLIC server)
