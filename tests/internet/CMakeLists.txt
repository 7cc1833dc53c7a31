mayfly_add_schema(hoard_schema FILES hoard.proto)
mayfly_skip_optimisation(hoard_schema)

mayfly_add_test(internet_tests
  SOURCES
    conditioner_test.cpp
    hostile_server_test.cpp
    join_burst_test.cpp
    limits_test.cpp
    resume_test.cpp
    tls_test.cpp
    tokens_test.cpp
  LIBRARIES test_support hoard_schema mayfly::listener OpenSSL::SSL)
target_include_directories(internet_tests PRIVATE "${Mayfly_SOURCE_DIR}/tools/testing")
if(UNIX)
  # It measures glibc's heap.
  target_sources(internet_tests PRIVATE world_bytes_test.cpp)
endif()
