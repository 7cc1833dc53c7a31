mayfly_add_library(testing
  src/differences.cpp
  src/rerun.cpp
  src/rig.cpp
  src/rerun_driver.cpp
  src/virtual_link.cpp
  src/virtual_network.cpp
  src/write_translator.cpp)
mayfly_publish_headers(testing "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_testing PUBLIC mayfly::client mayfly::server PRIVATE mayfly::capture mayfly::transport mayfly::wire)
target_include_directories(mayfly_testing PRIVATE "${Mayfly_SOURCE_DIR}/server/src")
