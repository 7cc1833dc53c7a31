mayfly_add_module(client
  SOURCES client.cpp client_recorder.cpp clock_driver.cpp clock_estimator.cpp exchange.cpp latest_lane.cpp mirror.cpp
    presence.cpp record_player.cpp replayer.cpp typed_memory_budget.cpp
  PUBLIC connector timeline
  PRIVATE log)
