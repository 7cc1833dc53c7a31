mayfly_add_module(c_api NO_INSTALL
  SOURCES api_client.cpp api_error.cpp capture_functions.cpp client_functions.cpp client_table.cpp column_functions.cpp
    frame_memory.cpp latency.cpp latency_functions.cpp message_functions.cpp news_functions.cpp numbers.cpp options.cpp
    room_functions.cpp schema_functions.cpp value_functions.cpp world_functions.cpp
  PUBLIC dynamic
  PRIVATE json log)
target_compile_definitions(mayfly_c_api PRIVATE MAYFLY_BUILDING_C_LIBRARY)

# The same code as a shared library, which shows nothing but the API.
add_library(mayfly_c SHARED $<TARGET_OBJECTS:mayfly_c_api>)
add_library(mayfly::c ALIAS mayfly_c)
target_link_libraries(mayfly_c PRIVATE mayfly::dynamic mayfly::json mayfly::log)
target_include_directories(mayfly_c INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(mayfly_c PROPERTIES EXPORT_NAME c LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(WIN32)
  # mayfly_c.dll, with any compiler.
  set_target_properties(mayfly_c PROPERTIES PREFIX "")
  # GCC drops dllexport from a function that is defined in a namespace, so the header's functions are listed for the linker.
  file(STRINGS include/mayfly/mayfly.h functions REGEX "^MAYFLY_API ")
  list(TRANSFORM functions REPLACE "^[^(]* (mayfly_[a-z0-9_]+)[(].*" "\\1")
  list(JOIN functions "\n" functions)
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${functions}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/mayfly/mayfly.h)
  target_sources(mayfly_c PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/exports.def")
  # For the same reason as below.
  target_sources(mayfly_c PRIVATE "${Mayfly_SOURCE_DIR}/common/platform/stay_loaded_windows.cpp")
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Protobuf and OpenSSL keep global state that unloading would leak, so the library stays loaded.
  target_link_options(mayfly_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
    LINKER:--no-undefined LINKER:-z,nodelete)
  set_target_properties(mayfly_c PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

# It has a package of its own, since its users need no C++ compiler and none of the C++ libraries.
install(TARGETS mayfly_c EXPORT MayflyCTargets)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/mayfly_c")
install(EXPORT MayflyCTargets NAMESPACE mayfly:: DESTINATION "${package_dir}" FILE mayfly_c-config.cmake)
file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(mayfly_c.pc.in mayfly_c.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/mayfly_c.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
