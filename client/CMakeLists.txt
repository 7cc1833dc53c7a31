mayfly_add_library(client
  src/client.cpp
  src/client_recorder.cpp
  src/clock_driver.cpp
  src/destination.cpp
  src/connector.cpp
  src/exchange.cpp
  src/typed_memory_budget.cpp
  src/handshake.cpp
  src/latest_lane.cpp
  src/mirror.cpp
  src/presence.cpp
  src/record_player.cpp
  src/replayer.cpp
  src/clock_estimator.cpp)
mayfly_publish_headers(client "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_client PUBLIC mayfly::common PRIVATE mayfly::capture mayfly::transport mayfly::wire)
