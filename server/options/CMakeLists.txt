mayfly_add_module(options
  SOURCES grant_what_is_asked.cpp options_check.cpp
  EXPORTS options_check.h
  PUBLIC capture net world)
