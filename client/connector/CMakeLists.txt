mayfly_add_module(connector
  SOURCES connector.cpp destination.cpp room_client.cpp
  EXPORTS connector.h destination.h outcome.h room_client.h
  PUBLIC capture net session world)
