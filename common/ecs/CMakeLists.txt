mayfly_add_module(ecs
  SOURCES page_arena.cpp pool.cpp registry.cpp type_info.cpp
  PUBLIC base)
