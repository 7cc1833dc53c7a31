mayfly_add_module(server
  SOURCES input_pacer.cpp server.cpp
  EXPORTS server_access.h
  PUBLIC frames timeline
  PRIVATE room)
