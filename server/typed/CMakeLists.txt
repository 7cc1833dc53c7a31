mayfly_add_module(server
  SOURCES input_pacer.cpp server.cpp
  EXPORTS server_access.h
  PUBLIC frames host sessions timeline
  PRIVATE listener room)
