mayfly_add_module(zone PACKAGE Hosting
  SOURCES arrivals.cpp border_receiver.cpp border_sender.cpp cell_map.cpp client_directory.cpp departures.cpp
    entity_copier.cpp entity_finder.cpp frame_forwarder.cpp frame_splitter.cpp gatherer.cpp join_world.cpp
    membership.cpp parent_races.cpp query_merger.cpp recovery.cpp reliable_channel.cpp request_forwarder.cpp
    server_links.cpp subscriptions.cpp transfer_log.cpp want_tracker.cpp work_runner.cpp world_tables.cpp
    zone_server.cpp zone_server_members.cpp
  EXPORTS join_attempts.h join_world.h zone_figures.h
  PUBLIC cluster shared_store
  PRIVATE frames host room)
