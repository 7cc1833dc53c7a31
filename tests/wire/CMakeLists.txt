mayfly_add_test(wire_tests SOURCES version_test.cpp LIBRARIES test_support OpenSSL::Crypto)
target_compile_definitions(wire_tests PRIVATE MAYFLY_TEST_DATA="${Mayfly_SOURCE_DIR}/tests/data")
