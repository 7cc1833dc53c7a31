mayfly_add_module(peers
  EXPORTS entity_store.h monitor.h room_peer.h ties.h
  PUBLIC world)
