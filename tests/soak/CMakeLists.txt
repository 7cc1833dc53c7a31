add_test(NAME Soak.TellsALeakFromWarmUp COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/growth_test.sh")
if(MAYFLY_BUILD_CSHARP AND MAYFLY_WITH_QUIC)
  add_end_to_end_test(MixedClients 120 "${CMAKE_CURRENT_SOURCE_DIR}/mixed_clients.sh" "${PROJECT_BINARY_DIR}"
    "$<TARGET_FILE_DIR:arena-server>" 8)
  set_tests_properties(EndToEnd.MixedClients PROPERTIES FIXTURES_REQUIRED web_package RUN_SERIAL ON)
endif()
