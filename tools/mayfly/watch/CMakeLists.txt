mayfly_add_module(watch NO_INSTALL
  SOURCES console.cpp console_line.cpp watch.cpp watcher.cpp
  EXPORTS watch_options.h
  PUBLIC connector lines
  PRIVATE flags terminal)
