mayfly_add_schema(race_schema FILES race.proto)
mayfly_skip_optimisation(race_schema)

mayfly_add_test(latency_tests
  SOURCES blend_test.cpp clock_test.cpp engine_loop_test.cpp history_test.cpp inputs_test.cpp interpolation_test.cpp
    late_inputs_test.cpp prediction_test.cpp rewind_test.cpp spawn_test.cpp timeline_test.cpp
  LIBRARIES race_schema mayfly::testing mayfly::gameplay)

mayfly_add_test(arena_tests SOURCES arena_test.cpp LIBRARIES arena_game)
