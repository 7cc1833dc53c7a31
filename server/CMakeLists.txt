mayfly_add_library(server
  src/authorities.cpp
  src/doorway.cpp
  src/event_log.cpp
  src/frame_check.cpp
  src/hub.cpp
  src/intake.cpp
  src/router.cpp
  src/server.cpp
  src/session.cpp
  src/validators.cpp
  src/world_host.cpp)
mayfly_publish_headers(server "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_server PUBLIC mayfly::common PRIVATE mayfly::transport mayfly::wire)
