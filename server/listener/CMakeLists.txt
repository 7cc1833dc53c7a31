mayfly_add_module(listener
  SOURCES listener.cpp
  EXPORTS listener.h
  PUBLIC sessions)
