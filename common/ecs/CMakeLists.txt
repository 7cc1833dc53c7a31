mayfly_add_module(ecs
  SOURCES pool.cpp registry.cpp
  PUBLIC base)
