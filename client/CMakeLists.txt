mayfly_add_library(client src/client.cpp src/dialer.cpp src/handshake.cpp src/held_rows.cpp src/mirror.cpp)
mayfly_publish_headers(client "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_client PUBLIC mayfly::common PRIVATE mayfly::transport mayfly::wire)
