mayfly_add_library(server
  src/access/authority_balancer.cpp
  src/access/authority_table.cpp
  src/access/key_index.cpp
  src/access/access_control.cpp
  src/access/worker_pools.cpp
  src/dispatch/tick_sender.cpp
  src/dispatch/inspectors.cpp
  src/dispatch/server_recorder.cpp
  src/door/per_address_limiter.cpp
  src/door/session_table.cpp
  src/door/acceptor.cpp
  src/door/authenticator.cpp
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
  src/room.cpp
  src/intake/frame_check.cpp
  src/intake/frame_parser.cpp
  src/intake/client_frame_applier.cpp
  src/intake/validators.cpp
  src/interest/constraint.cpp
  src/interest/interests.cpp
  src/interest/interest_filter.cpp
  src/interest/spatial_index.cpp
  src/options_check.cpp
  src/relay/event_log.cpp
  src/relay/router.cpp
  src/server.cpp
  src/systems/input_pacer.cpp
  src/systems/players.cpp
  src/view/datagram_row_state.cpp
  src/view/client_replication_state.cpp
  src/view/row_index_map.cpp
  src/view/remote_peer.cpp
  src/view/view.cpp)
target_include_directories(mayfly_server PRIVATE src)
mayfly_publish_headers(server "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_server PUBLIC mayfly::common PRIVATE mayfly::capture mayfly::transport mayfly::wire
  OpenSSL::Crypto "$<BUILD_INTERFACE:cpp-jwt::cpp-jwt>")
# The JSON headers are slow to compile, so only these two read them.
set_source_files_properties(src/door/token_key.cpp src/door/tokens.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
