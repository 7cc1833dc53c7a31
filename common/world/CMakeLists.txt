mayfly_add_module(world
  SOURCES channels.cpp checksum.cpp clean_reactive_components_system.cpp component_channel.cpp hitbox.cpp item_buffer.cpp
    item_grouper.cpp kept_writes.cpp loop.cpp outbox.cpp parents.cpp
    outgoing_requests.cpp projection.cpp query_check.cpp reactive_queue.cpp replicator.cpp row_converter.cpp scene.cpp
    schedule.cpp standard.cpp state_type.cpp step_context.cpp vectors.cpp watched_values.cpp world.cpp write_groups.cpp
  EXPORTS frame_hooks.h host.h projection.h query_check.h replicator.h
  PUBLIC ecs protocol standard timeline)
target_link_libraries(mayfly_world PUBLIC spdlog::spdlog)

# The name by which games link it.
add_library(mayfly_common INTERFACE)
add_library(mayfly::common ALIAS mayfly_common)
set_target_properties(mayfly_common PROPERTIES EXPORT_NAME common)
target_link_libraries(mayfly_common INTERFACE mayfly::world)
install(TARGETS mayfly_common EXPORT MayflyTargets)
