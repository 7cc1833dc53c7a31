mayfly_add_module(terminal NO_INSTALL
  SOURCES progress_bar.cpp
  PLATFORM_SOURCES standard_streams
  EXPORTS progress_bar.h standard_streams.h
  PRIVATE platform)
