mayfly_add_library(server
  src/access/allotment.cpp
  src/access/rulebook.cpp
  src/access/worker_pools.cpp
  src/authorities.cpp
  src/column_store.cpp
  src/dispatch.cpp
  src/doorway.cpp
  src/event_log.cpp
  src/frame_check.cpp
  src/hub.cpp
  src/intake.cpp
  src/interest/constraint.cpp
  src/interest/interests.cpp
  src/interest/sight.cpp
  src/interest/spatial_index.cpp
  src/players.cpp
  src/router.cpp
  src/server.cpp
  src/server_recorder.cpp
  src/session.cpp
  src/validators.cpp
  src/view/ledger.cpp
  src/view/seating.cpp
  src/view/view.cpp
  src/world_commands.cpp
  src/world_host.cpp)
target_include_directories(mayfly_server PRIVATE src)
mayfly_publish_headers(server "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_server PUBLIC mayfly::common PRIVATE mayfly::capture mayfly::transport mayfly::wire)
