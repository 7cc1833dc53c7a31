mayfly_add_test(websocket_tests SOURCES link_test.cpp server_test.cpp LIBRARIES test_support)
if(WIN32)
  return()
endif()

foreach(case OneMatchHasClientsOnEveryTransport AWrongSchemeIsNamed ADevServerStaysPrivate
    AMatchBehindNginxSurvivesCutsAndKnowsItsClients)
  add_end_to_end_test(WebSocket.${case} 60 "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh" ${case}
    "$<TARGET_FILE_DIR:arena-server>" ws ${transports})
endforeach()
