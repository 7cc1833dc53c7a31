mayfly_add_module(cluster PACKAGE Hosting
  SOURCES cluster_member.cpp
  EXPORTS cluster_member.h message_bus.h nats_connection.h public_url.h
  PUBLIC matchmaking)
mayfly_add_protobuf_classes(mayfly_cluster cluster)
if(MAYFLY_WITH_NATS)
  target_sources(mayfly_cluster PRIVATE nats_connection.cpp)
  target_link_libraries(mayfly_cluster PRIVATE PkgConfig::mayfly_nats)
else()
  target_sources(mayfly_cluster PRIVATE nats_absent.cpp)
endif()
