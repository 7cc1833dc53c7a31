mayfly_add_module(replication
  SOURCES client_backlog.cpp client_changes.cpp client_intervals.cpp client_replication_state.cpp datagram_row_state.cpp public_rows.cpp
    remote_peer.cpp row_index_map.cpp step_lengths.cpp view.cpp
  EXPORTS each_client.h remote_peer.h tick_context.h
  PUBLIC interest)
