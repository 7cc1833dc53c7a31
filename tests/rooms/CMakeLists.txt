set(here "${CMAKE_CURRENT_SOURCE_DIR}")

mayfly_add_test(room_tests SOURCES matchmaking_test.cpp room_life_test.cpp shared_store_test.cpp
  LIBRARIES test_support mayfly::room_testing)
target_compile_definitions(room_tests PRIVATE MAYFLY_TESTS="${Mayfly_SOURCE_DIR}/tests")

# The rest need POSIX sockets, NATS or PostgreSQL.
if(WIN32)
  return()
endif()
set(bin "$<TARGET_FILE_DIR:fleet-host>")
mayfly_add_test(room_socket_tests SOURCES cluster_test.cpp room_sockets_test.cpp LIBRARIES test_support mayfly::rooms
  FILTER "-Cluster.*" PROPERTIES LABELS end_to_end RUN_SERIAL ON)
list(JOIN transports [[","]] quoted_transports)
target_compile_definitions(room_socket_tests PRIVATE "MAYFLY_TRANSPORTS=\"${quoted_transports}\"")

add_end_to_end_test(Cluster 300 "${here}/with_services.sh" $<TARGET_FILE:room_socket_tests> "--gtest_filter=Cluster.*")
set_tests_properties(EndToEnd.Cluster PROPERTIES RUN_SERIAL ON)
add_end_to_end_test(RoomsOnPostgres 300 "${here}/with_services.sh" $<TARGET_FILE:room_tests> "--gtest_filter=*Store*")
add_end_to_end_test(StoreOnPostgres 300 "${here}/with_services.sh" $<TARGET_FILE:hosting_tests>
  "--gtest_filter=Durable.*:*Saving.*:Unloading.*:StoreEvolution.*:StoreTools.*:Families.*:KeptDetail.*:*TooDeep.*:*Logins.*:Scenery.*")
add_end_to_end_test(Fleet 300 "${PROJECT_SOURCE_DIR}/scripts/fleet" "${bin}")
add_end_to_end_test(FleetFaults 300 "${PROJECT_SOURCE_DIR}/scripts/fleet" "${bin}" 6)

add_test_on_each_transport(TheToolsWorkInARoom 90 "${here}/programs_test.sh" TheToolsWorkInARoom "${bin}")
foreach(case ADeadHostsRoomsLeaveTheListAndTheirNamesAreFree WhileAServiceIsDownMatchesGoOnAndJoinsAreToldWhy
    BothLinksTakeTlsAndPasswordsThatAreInNoLog AWorkerWaitsForItsServerAndComesBackAfterACrash)
  add_end_to_end_test(${case} 120 "${here}/programs_test.sh" ${case} "${bin}")
endforeach()
