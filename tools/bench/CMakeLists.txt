mayfly_add_schema(bench_schema FILES bench.proto)
mayfly_add_program(mayfly-bench
  MAIN main.cpp
  SOURCES client_side.cpp process.cpp seek.cpp server_side.cpp workload.cpp
  LIBRARIES bench_schema mayfly::client mayfly::server mayfly::testing)
# The workload must round as JavaScript does.
set_source_files_properties(workload.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
