mayfly_add_module(hosting PACKAGE Hosting
  SOURCES admin_server.cpp agones.cpp dev_mode.cpp drain.cpp hosted_run.cpp hosting.cpp json_log.cpp key_set_fetcher.cpp
    metric_registry.cpp metrics.cpp operations.cpp scenery_loader.cpp seeding.cpp shared_world.cpp
  EXPORTS dev_mode.h key_set_fetcher.h metrics.h operations.h seeding.h shared_world.h
  PUBLIC settings
  PRIVATE flags http json room zone)
target_link_libraries(mayfly_hosting PRIVATE httplib::httplib mayfly_prometheus)
