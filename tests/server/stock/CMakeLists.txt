mayfly_add_test(stock_test SOURCES stock_server_test.cpp LIBRARIES mayfly_stock test_support)
target_include_directories(stock_test PRIVATE "${Mayfly_SOURCE_DIR}/server/hosting/src")
target_compile_definitions(stock_test PRIVATE GAME_PROTO="${Mayfly_SOURCE_DIR}/tests/support/game.proto")
