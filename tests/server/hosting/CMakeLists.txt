mayfly_add_schema(roomy_game_schema FILES roomy_game.proto)
mayfly_add_schema(plain_game_schema FILES plain_game.proto)
foreach(target plain_game_schema roomy_game_schema)
  mayfly_skip_optimisation(${target})
endforeach()

mayfly_add_test(hosting_tests
  SOURCES
    durable_test.cpp
    evolution_test.cpp
    family_test.cpp
    lost_commits_test.cpp
    kept_detail_test.cpp
    login_test.cpp
    metrics_test.cpp
    refusal_test.cpp
    released_rules_test.cpp
    saving_test.cpp
    scenery_test.cpp
    settings_test.cpp
    store_tools_test.cpp
    unloading_test.cpp
  LIBRARIES test_support plain_game_schema roomy_game_schema mayfly::hosting mayfly::json mayfly_prometheus)
target_compile_definitions(hosting_tests PRIVATE MAYFLY_TESTS="${Mayfly_SOURCE_DIR}/tests")
