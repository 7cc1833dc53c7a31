mayfly_add_module(server
  SOURCES carried_inputs.cpp fog.cpp input_pacer.cpp input_runner.cpp rewind.cpp server.cpp value_history.cpp world_history.cpp
  EXPORTS server_access.h
  PUBLIC frames host sessions timeline
  PRIVATE listener room)
