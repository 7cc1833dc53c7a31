cmake_minimum_required(VERSION 3.25)
project(Market LANGUAGES CXX)

if(NOT TARGET mayfly::server)
  find_package(Mayfly 2 REQUIRED COMPONENTS hosting)
endif()
find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)

mayfly_add_schema(market_schema FILES market.proto)

add_library(market_rules STATIC rules.cpp traders.cpp trading.cpp)
target_link_libraries(market_rules PUBLIC market_schema mayfly::server)

add_library(market_report STATIC report.cpp)
target_link_libraries(market_report PUBLIC market_schema)

add_executable(market-server server.cpp)
target_link_libraries(market-server PRIVATE market_rules mayfly::hosting)

add_executable(market-worker worker.cpp)
target_link_libraries(market-worker PRIVATE market_schema mayfly::worker)

add_executable(market-client client.cpp)
target_link_libraries(market-client PRIVATE market_report mayfly::client CLI11::CLI11)

add_executable(market-test market_test.cpp)
target_link_libraries(market-test PRIVATE market_rules market_report mayfly::hosting mayfly::testing GTest::gtest_main)

enable_testing()
add_test(NAME MarketRules COMMAND market-test)
add_test(NAME MarketSurvivesACrash
  COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/test.sh"
    $<TARGET_FILE:market-server> $<TARGET_FILE:market-worker> $<TARGET_FILE:market-client> $<TARGET_FILE:mayfly::tool>)
set_tests_properties(MarketRules MarketSurvivesACrash PROPERTIES TIMEOUT 60)
