# Replaces getaddrinfo() for whatever links it.
add_library(mock_resolver OBJECT mock_resolver.cpp)
mayfly_skip_optimisation(mock_resolver)
target_compile_features(mock_resolver PUBLIC cxx_std_20)
target_link_options(mock_resolver INTERFACE -Wl,--wrap=getaddrinfo -Wl,--wrap=freeaddrinfo)

add_library(stalled_plugin MODULE stalled_plugin.cpp)
mayfly_see_private_headers(stalled_plugin)
mayfly_skip_optimisation(stalled_plugin)
target_link_libraries(stalled_plugin PRIVATE mock_resolver mayfly::net)
if(UNIX)
  # A library that exports one of GCC's unique symbols can never be unloaded.
  target_link_options(stalled_plugin PRIVATE "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/stalled_plugin.map")
endif()

mayfly_add_test(network_tests SOURCES address_race_test.cpp names_test.cpp
  LIBRARIES test_support mock_resolver PROPERTIES LABELS end_to_end)
target_include_directories(network_tests SYSTEM PRIVATE "${MAYFLY_ASIO_INCLUDE_DIR}")
list(JOIN transports [[","]] quoted_transports)
target_compile_definitions(network_tests PRIVATE "$<TARGET_PROPERTY:mayfly_net,COMPILE_DEFINITIONS>"
  "MAYFLY_TRANSPORTS=\"${quoted_transports}\"" STALLED_PLUGIN="$<TARGET_FILE:stalled_plugin>")
add_dependencies(network_tests stalled_plugin)
if(UNIX)
  target_sources(network_tests PRIVATE routes_test.cpp)
endif()
