mayfly_add_module(interest
  SOURCES constraint.cpp interest_filter.cpp interests.cpp spatial_grid.cpp spatial_index.cpp
  EXPORTS constraint.h interest_filter.h interests.h lazy_index.h locator.h query_cost.h region.h spatial_index.h
  PUBLIC access options)
mayfly_add_vector_source(mayfly_interest edge_scan.cpp)
