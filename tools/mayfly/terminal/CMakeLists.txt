mayfly_add_module(terminal NO_INSTALL
  SOURCES progress_bar.cpp standard_streams.cpp
  EXPORTS progress_bar.h standard_streams.h)
