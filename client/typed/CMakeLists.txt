mayfly_add_module(client
  SOURCES change_applier.cpp client.cpp client_connect.cpp client_frame.cpp client_recorder.cpp client_run.cpp
    client_world.cpp record_player.cpp replayer.cpp
    shown_children.cpp shown_values.cpp typed_memory_budget.cpp world_interpolator.cpp world_predictor.cpp
  EXPORTS client_access.h client_world.h
  PUBLIC connector latency
  PRIVATE log)
