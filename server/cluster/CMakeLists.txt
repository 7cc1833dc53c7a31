mayfly_add_module(cluster PACKAGE Hosting
  SOURCES cluster_member.cpp nats_connection.cpp
  EXPORTS cluster_member.h nats_connection.h
  PUBLIC matchmaking)
mayfly_add_protobuf_classes(mayfly_cluster cluster)
target_link_libraries(mayfly_cluster PRIVATE PkgConfig::mayfly_nats)
