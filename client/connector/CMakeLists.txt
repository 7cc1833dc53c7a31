mayfly_add_module(connector
  SOURCES connector.cpp destination.cpp handshake.cpp
  EXPORTS connector.h destination.h handshake.h outcome.h
  PUBLIC capture net world)
