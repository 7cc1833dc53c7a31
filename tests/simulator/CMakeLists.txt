mayfly_add_test(simulator SOURCES simulator_test.cpp LIBRARIES test_support mayfly::hosting PROPERTIES TIMEOUT 600)
# This one does spend its time running.
target_compile_options(simulator PRIVATE -O1)
mayfly_add_test(action_simulator SOURCES action_test.cpp LIBRARIES race_schema test_support)
