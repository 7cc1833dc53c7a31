mayfly_add_module(connector
  SOURCES connector.cpp destination.cpp
  EXPORTS connector.h destination.h outcome.h
  PUBLIC capture net session world)
