mayfly_add_test(tool_test SOURCES console_test.cpp schema_check_test.cpp swarm_test.cpp watcher_test.cpp
  LIBRARIES mayfly_tool test_support)

foreach(case AWorldIsServedAndChanged BadInputStopsTheServer ExitStatuses SignalsAndClosedPipesEndAWatch
    AStalledReaderStaysConnected ADescriptorSetServesToo BotsLoadAServer)
  add_test(NAME EndToEnd.${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh" ${case}
    "$<TARGET_FILE_DIR:mayfly>" "$<TARGET_FILE:protobuf::protoc>" "${Protobuf_INCLUDE_DIR}")
  set_tests_properties(EndToEnd.${case} PROPERTIES TIMEOUT 60 LABELS end_to_end)
endforeach()
