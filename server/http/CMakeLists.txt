mayfly_add_module(http PACKAGE Hosting
  SOURCES http_listener.cpp
  EXPORTS http_listener.h
  PUBLIC net)
target_link_libraries(mayfly_http PRIVATE httplib::httplib)
