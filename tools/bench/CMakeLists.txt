mayfly_add_schema(bench_schema FILES bench.proto)

add_library(bench_common STATIC figures.cpp process.cpp turnover.cpp)
mayfly_configure_target(bench_common)
mayfly_compile_in_batches(bench_common)
target_link_libraries(bench_common PUBLIC bench_schema mayfly::client mayfly::server mayfly::testing)

mayfly_add_program(mayfly-bench
  MAIN main.cpp
  SOURCES age.cpp allocations.cpp lossy_link.cpp children.cpp churn.cpp client_side.cpp collision.cpp counted.cpp decay.cpp seek.cpp server_side.cpp start_up.cpp
    expected_state.cpp bench_client.cpp workload.cpp burst.cpp rooms.cpp world.cpp
  LIBRARIES arena_game bench_common mayfly::gameplay mayfly::hosting mayfly::net mayfly::rooms mayfly::zone)
mayfly_compile_in_batches(mayfly-bench)
# The workload must round as JavaScript does.
set_source_files_properties(workload.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# With Position and the components of bench.proto, this gives 500 component types. It is slow to compile, so only ./run
# bench builds it.
set(idle_types "syntax = \"proto3\";\npackage wide;\nimport \"mayfly/options.proto\";\nimport public \"bench.proto\";\n")
foreach(id RANGE 2001 2495)
  string(APPEND idle_types "message Idle${id} { option (mayfly.component) = { id: ${id} }; int32 value = 1; }\n")
endforeach()
file(CONFIGURE OUTPUT wide.proto CONTENT "${idle_types}")
file(CONFIGURE OUTPUT wide_schema.cc CONTENT
  "#include <wide.mayfly.h>\nnamespace bench { const mayfly::Schema& wide_schema() { return wide::schema(); } }\n")
mayfly_add_schema(wide_schema FILES "${CMAKE_CURRENT_BINARY_DIR}/wide.proto" DEPENDS bench_schema)
add_executable(mayfly-bench-types types.cpp "${CMAKE_CURRENT_BINARY_DIR}/wide_schema.cc")
mayfly_configure_target(mayfly-bench-types)
target_link_libraries(mayfly-bench-types PRIVATE bench_common wide_schema)
set_target_properties(wide_schema mayfly-bench-types PROPERTIES EXCLUDE_FROM_ALL ON)

add_subdirectory(bindings)
