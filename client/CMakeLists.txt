mayfly_add_library(client
  src/client.cpp
  src/client_recorder.cpp
  src/dialer.cpp
  src/handshake.cpp
  src/mirror.cpp
  src/presence.cpp
  src/reenactment.cpp
  src/replayer.cpp)
mayfly_publish_headers(client "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_client PUBLIC mayfly::common PRIVATE mayfly::capture mayfly::transport mayfly::wire)
