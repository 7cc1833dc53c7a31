# Global, so that a game that adds Mayfly with FetchContent can run protoc from its own directories.
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)

find_package(Protobuf REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(zstd REQUIRED)
find_path(MAYFLY_ASIO_INCLUDE_DIR asio.hpp REQUIRED)
