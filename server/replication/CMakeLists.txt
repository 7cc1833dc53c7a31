mayfly_add_module(replication
  SOURCES client_replication_state.cpp datagram_row_state.cpp remote_peer.cpp row_index_map.cpp view.cpp
  EXPORTS remote_peer.h tick_context.h
  PUBLIC interest)
