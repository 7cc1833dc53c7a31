mayfly_add_module(timeline
  SOURCES blend.cpp track.cpp
  PUBLIC schema
  PRIVATE standard)
