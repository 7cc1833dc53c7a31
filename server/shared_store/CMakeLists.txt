mayfly_add_module(shared_store PACKAGE Hosting
  SOURCES entity_references.cpp host_lease.cpp key_acquirer.cpp lease_table.cpp leased_store.cpp open_store.cpp
    room_claim.cpp room_lease.cpp shared_store.cpp world_seed.cpp
  EXPORTS entity_namer.h lease_table.h leased_store.h open_store.h room_claim.h shared_store.h store_queue.h
    world_seed.h
  PUBLIC store
  PRIVATE json room)
