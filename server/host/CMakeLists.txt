mayfly_add_module(host
  SOURCES child_placer.cpp column_batcher.cpp player_restorer.cpp players.cpp request_dispatcher.cpp saved_entities.cpp
    world_commands.cpp world_host.cpp world_host_children.cpp world_host_copies.cpp world_host_players.cpp
    world_host_undo.cpp
  EXPORTS local_peer.h request_dispatcher.h world_commands.h world_host.h
  PUBLIC interest routing)
