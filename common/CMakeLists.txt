mayfly_add_library(core src/core/usage_error.cpp)
mayfly_publish_headers(core "${CMAKE_CURRENT_SOURCE_DIR}/include")
configure_file(include/mayfly/version.h.in include/mayfly/version.h @ONLY)
mayfly_publish_headers(core "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(mayfly_core PUBLIC tl::expected)

# Protobuf's own classes for the envelope and the records. Their headers are system ones, so their warnings are not ours.
set(wire_dir "${CMAKE_CURRENT_BINARY_DIR}/wire")
file(MAKE_DIRECTORY "${wire_dir}")
foreach(stem wire capture)
  add_custom_command(
    OUTPUT "${wire_dir}/mayfly/${stem}.pb.cc" "${wire_dir}/mayfly/${stem}.pb.h"
    COMMAND protobuf::protoc "--proto_path=${MAYFLY_PROTO_DIR}" "--cpp_out=${wire_dir}" mayfly/${stem}.proto
    DEPENDS protobuf::protoc "${MAYFLY_PROTO_DIR}/mayfly/${stem}.proto"
    VERBATIM)
endforeach()
mayfly_add_library(wire "${wire_dir}/mayfly/wire.pb.cc" "${wire_dir}/mayfly/capture.pb.cc")
set_target_properties(mayfly_wire PROPERTIES UNITY_BUILD OFF)
target_include_directories(mayfly_wire SYSTEM PUBLIC "$<BUILD_INTERFACE:${wire_dir}>")
target_link_libraries(mayfly_wire PUBLIC protobuf::libprotobuf)
# Whatever handles the wire also sees the replica's headers. Being only headers, it is not needed once installed.
target_link_libraries(mayfly_wire PUBLIC "$<BUILD_INTERFACE:tsl::robin_map>")

mayfly_add_library(common
  src/core/files.cpp
  src/core/log_output.cpp
  src/core/logger.cpp
  src/core/printable.cpp
  src/ecs/pool.cpp
  src/ecs/registry.cpp
  src/frame/clean_reactive_components_system.cpp
  src/frame/loop.cpp
  src/frame/scene.cpp
  src/frame/schedule.cpp
  src/reactive/calls.cpp
  src/reactive/channels.cpp
  src/reactive/checksum.cpp
  src/reactive/goodbye_text.cpp
  src/reactive/identity.cpp
  src/reactive/kept_writes.cpp
  src/reactive/reactive_queue.cpp
  src/reactive/names.cpp
  src/reactive/outbox.cpp
  src/reactive/projection.cpp
  src/reactive/query_check.cpp
  src/reactive/replicator.cpp
  src/reactive/standard.cpp
  src/reactive/watched_values.cpp
  src/reactive/world.cpp
  src/reactive/write_groups.cpp
  src/replica/block.cpp
  src/replica/datagram.cpp
  src/replica/decoded_size.cpp
  src/replica/entry_count.cpp
  src/replica/memory_budget.cpp
  src/replica/held_rows.cpp
  src/replica/journal.cpp
  src/replica/morph.cpp
  src/replica/replica.cpp
  src/replica/tick_changes.cpp
  src/replica/tick_decoder.cpp
  src/replica/tick_encoder.cpp
  src/timeline/blend.cpp
  src/timeline/track.cpp)
mayfly_generate_builtin_types(mayfly_common)
target_link_libraries(mayfly_common PUBLIC mayfly::core mayfly::schema spdlog::spdlog PRIVATE mayfly::wire Threads::Threads)

mayfly_add_library(capture
  src/capture/capture_file.cpp
  src/capture/capture_path.cpp
  src/capture/capture_reader.cpp
  src/capture/container.cpp
  src/capture/difference.cpp
  src/capture/indexer.cpp
  src/capture/playback.cpp
  src/capture/recorded.cpp
  src/capture/recorded_client.cpp
  src/capture/recorded_server.cpp
  src/capture/recorder.cpp
  src/capture/records.cpp
  src/capture/scenery.cpp
  src/capture/capture_writer.cpp
  src/capture/capture_writer_thread.cpp
  src/capture/server_comparer.cpp
  src/capture/tick_comparer.cpp
  src/capture/value_comparer.cpp
  src/capture/view_encoder.cpp
  src/capture/client_playback.cpp)
target_link_libraries(mayfly_capture PUBLIC mayfly::common PRIVATE mayfly::wire Threads::Threads
  $<IF:$<TARGET_EXISTS:zstd::libzstd_shared>,zstd::libzstd_shared,zstd::libzstd_static>)

mayfly_add_library(transport
  src/transport/address.cpp
  src/transport/background.cpp
  src/transport/certificate.cpp
  src/transport/conditioned_link.cpp
  src/transport/conditioner.cpp
  src/transport/thread_pool.cpp
  src/transport/framing.cpp
  src/transport/keys.cpp
  src/transport/message_stream.cpp
  src/transport/socket_network.cpp
  src/transport/tcp_link.cpp
  src/transport/tcp_listener.cpp
  src/transport/tls.cpp
  src/transport/tls_link.cpp
  src/transport/trust.cpp
  src/transport/url.cpp)
target_include_directories(mayfly_transport SYSTEM PRIVATE "${MAYFLY_ASIO_INCLUDE_DIR}")
# Asio picks its allocator by which headers came before it, and its inline functions would be merged with those of a
# game's own Asio. So ours has one configuration, in a namespace of its own.
target_compile_definitions(mayfly_transport PRIVATE ASIO_NO_DEPRECATED ASIO_DISABLE_STD_ALIGNED_ALLOC asio=mayfly_asio)
target_link_libraries(mayfly_transport PUBLIC mayfly::common PRIVATE mayfly::wire OpenSSL::SSL Threads::Threads)
if(MAYFLY_WITH_QUIC)
  include("${Mayfly_SOURCE_DIR}/cmake/MayflyQuicDependencies.cmake")
  target_sources(mayfly_transport PRIVATE
    src/transport/quic/connection.cpp
    src/transport/quic/handshake.cpp
    src/transport/quic/quic.cpp
    src/transport/quic/quic_link.cpp
    src/transport/quic/demultiplexer.cpp
    src/transport/quic/udp_socket.cpp)
  target_link_libraries(mayfly_transport PRIVATE PkgConfig::mayfly_quic)
else()
  target_sources(mayfly_transport PRIVATE src/transport/quic/absent.cpp)
endif()
