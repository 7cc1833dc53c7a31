# What mayfly::hosting links, both in Mayfly's build and once it is installed.
find_package(PostgreSQL 14 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
# The CMake package of prometheus-cpp asks for much that its core does not need.
find_package(PkgConfig REQUIRED)
pkg_check_modules(mayfly_prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pkg_check_modules(mayfly_nats REQUIRED IMPORTED_TARGET GLOBAL libnats)
# Debian has only a pkg-config file for cpp-httplib, and its own build installs only a CMake package.
find_package(httplib CONFIG QUIET)
if(NOT TARGET httplib::httplib)
  pkg_check_modules(mayfly_httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  add_library(httplib::httplib INTERFACE IMPORTED GLOBAL)
  target_link_libraries(httplib::httplib INTERFACE PkgConfig::mayfly_httplib)
endif()
