mayfly_add_test(stock_test SOURCES stock_server_test.cpp LIBRARIES mayfly::hosting mayfly::json mayfly::stock test_support)
target_compile_definitions(stock_test PRIVATE GAME_PROTO="${Mayfly_SOURCE_DIR}/tests/support/game.proto")
