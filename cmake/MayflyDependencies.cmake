# Global, so that a game that adds Mayfly with FetchContent can run protoc from its own directories.
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)

find_package(cpp-jwt REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(zstd REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/MayflyProtobuf.cmake")
find_path(MAYFLY_ASIO_INCLUDE_DIR asio.hpp REQUIRED)
