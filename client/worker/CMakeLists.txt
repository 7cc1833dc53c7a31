mayfly_add_module(worker
  SOURCES worker.cpp
  PUBLIC client
  PRIVATE flags log net)
mayfly_skip_optimisation(mayfly_worker)
