# What `cpack` makes: a .deb for Debian 12, and a tarball that works wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME mayfly)
set(CPACK_PACKAGE_VENDOR Mayfly)
set(CPACK_PACKAGE_CONTACT Mayfly)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "mayfly-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "Libraries, headers and tools for a dedicated server, its clients and their captures.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# The libraries are static, so a game links what they use. These also bring in all that the programs need.
set(needed libexpected-dev libhwy-dev libprotobuf-dev libprotoc32 libspdlog-dev libssl-dev libwslay-dev libzstd-dev pkgconf
  protobuf-compiler)
if(MAYFLY_WITH_QUIC)
  list(APPEND needed libgnutls28-dev libngtcp2-crypto-gnutls-dev libngtcp2-dev)
endif()
if(TARGET mayfly_hosting)
  list(APPEND needed libcpp-httplib-dev libnats-dev libpq-dev libsqlite3-dev libtomlplusplus-dev prometheus-cpp-dev zlib1g-dev)
endif()
if(MAYFLY_BUILD_PROGRAMS)
  list(APPEND needed libutf8proc2)
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libbox2d-dev, libglm-dev, libsdl2-dev, libsdl2-image-dev, libsdl2-ttf-dev")

include(CPack)
