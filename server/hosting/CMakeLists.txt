mayfly_add_module(hosting PACKAGE Hosting
  SOURCES admin_server.cpp agones.cpp dev_mode.cpp drain.cpp hosted_run.cpp hosting.cpp json_log.cpp metrics.cpp
    scenery_loader.cpp seeding.cpp
  PUBLIC settings
  PRIVATE flags http json room)
target_link_libraries(mayfly_hosting PRIVATE httplib::httplib PkgConfig::mayfly_prometheus)
