mayfly_add_module(net
  SOURCES address.cpp address_race.cpp background.cpp bind_all.cpp certificate.cpp conditioned_link.cpp conditioner.cpp keys.cpp
    local_address_watch.cpp nats_url.cpp resolver.cpp socket_network.cpp tcp_counts.cpp tcp_link.cpp tcp_listener.cpp tls.cpp
    tls_link.cpp trust.cpp url.cpp work_thread.cpp websocket.cpp websocket/frame_codec.cpp websocket/http_head.cpp
    websocket/origins.cpp websocket/proxies.cpp websocket/upgrade.cpp websocket/websocket_link.cpp
  PLATFORM_SOURCES sockets system_trust
  EXPORTS address.h certificate.h conditioner.h descriptor_limit.h keys.h nats_url.h network.h openssl.h socket_options.h
    tls.h url.h websocket.h work_queue.h
  PUBLIC base platform)
set_source_files_properties(tcp_counts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(mayfly_net SYSTEM PRIVATE "${MAYFLY_ASIO_INCLUDE_DIR}")
# Asio picks its allocator by which headers were included before it, and the linker would merge its inline functions
# with those of a game's own Asio. So Mayfly's Asio has one fixed configuration and its own namespace.
target_compile_definitions(mayfly_net PRIVATE ASIO_NO_DEPRECATED ASIO_DISABLE_STD_ALIGNED_ALLOC asio=mayfly_asio)
target_link_libraries(mayfly_net PRIVATE OpenSSL::SSL Threads::Threads wslay)
if(WIN32)
  # A completion port serves only the threads that it was sized for, and runs two more of its own. With select(), the
  # game's thread and the keep-alive thread take turns as they do elsewhere.
  target_compile_definitions(mayfly_net PRIVATE ASIO_DISABLE_IOCP)
  target_link_libraries(mayfly_net PRIVATE crypt32 iphlpapi ws2_32)
endif()
# For the files in quic/ and websocket/.
target_include_directories(mayfly_net PRIVATE .)
if(MAYFLY_WITH_QUIC)
  include("${Mayfly_SOURCE_DIR}/cmake/MayflyQuicDependencies.cmake")
  target_sources(mayfly_net PRIVATE
    quic/connection.cpp
    quic/handshake.cpp
    quic/quic.cpp
    quic/quic_link.cpp
    quic/demultiplexer.cpp
    quic/udp_socket.cpp)
  target_link_libraries(mayfly_net PRIVATE PkgConfig::mayfly_quic)
else()
  target_sources(mayfly_net PRIVATE quic/absent.cpp)
endif()
