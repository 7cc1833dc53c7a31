mayfly_add_library(server
  src/access/allotment.cpp
  src/access/authorities.cpp
  src/access/key_index.cpp
  src/access/rulebook.cpp
  src/access/worker_pools.cpp
  src/dispatch/dispatch.cpp
  src/dispatch/inspectors.cpp
  src/dispatch/server_recorder.cpp
  src/door/address_book.cpp
  src/door/attendance.cpp
  src/door/doorway.cpp
  src/door/gatekeeper.cpp
  src/door/grant_what_is_asked.cpp
  src/door/public_key_forms.cpp
  src/door/token_key.cpp
  src/door/tokens.cpp
  src/host/column_store.cpp
  src/host/player_restorer.cpp
  src/host/saved_entities.cpp
  src/host/world_commands.cpp
  src/host/world_host.cpp
  src/host/world_host_undo.cpp
  src/hub.cpp
  src/intake/frame_check.cpp
  src/intake/frame_parser.cpp
  src/intake/intake.cpp
  src/intake/validators.cpp
  src/interest/constraint.cpp
  src/interest/interests.cpp
  src/interest/sight.cpp
  src/interest/spatial_index.cpp
  src/options_check.cpp
  src/relay/event_log.cpp
  src/relay/router.cpp
  src/server.cpp
  src/systems/input_pacer.cpp
  src/systems/players.cpp
  src/view/lane_book.cpp
  src/view/ledger.cpp
  src/view/seating.cpp
  src/view/session.cpp
  src/view/view.cpp)
target_include_directories(mayfly_server PRIVATE src)
mayfly_publish_headers(server "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_server PUBLIC mayfly::common PRIVATE mayfly::capture mayfly::transport mayfly::wire
  OpenSSL::Crypto "$<BUILD_INTERFACE:cpp-jwt::cpp-jwt>")
# The JSON headers are slow to compile, so only these two read them.
set_source_files_properties(src/door/token_key.cpp src/door/tokens.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
