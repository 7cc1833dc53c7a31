mayfly_add_module(access
  SOURCES access_control.cpp authority_balancer.cpp authority_table.cpp fog.cpp hierarchy.cpp key_index.cpp worker_pools.cpp
  EXPORTS access_control.h authority_balancer.h authority_table.h fog.h hierarchy.h key_index.h typed_rows.h
  PUBLIC peers)
