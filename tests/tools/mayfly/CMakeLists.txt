mayfly_add_test(tool_test SOURCES console_test.cpp schema_check_test.cpp bot_group_test.cpp watcher_test.cpp
  LIBRARIES mayfly::bots mayfly::cli mayfly::flags mayfly::inspector mayfly::captures mayfly::watch test_support)

# The rest are scripts for Linux.
if(WIN32)
  return()
endif()
set(programs "$<TARGET_FILE_DIR:mayfly>" "$<TARGET_FILE:protobuf::protoc>" "${MAYFLY_PROTOBUF_PROTO_DIR}")
add_end_to_end_test(BadInputStopsTheServer 60 "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh" BadInputStopsTheServer ${programs})
foreach(case AWorldIsServedAndChanged ExitStatuses SignalsAndClosedPipesEndAWatch AStalledReaderStaysConnected BotsLoadAServer
    ADescriptorSetServesToo)
  add_test_on_each_transport(${case} 60 "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh" ${case} ${programs})
endforeach()

set(new_cases BadInputWritesNothing TypeScript)
if(MAYFLY_BUILD_CSHARP)
  list(APPEND new_cases CSharp)
endif()
foreach(case IN LISTS new_cases)
  add_end_to_end_test(NewProject/${case} 180 "${CMAKE_CURRENT_SOURCE_DIR}/new_test.sh" ${case} "${PROJECT_BINARY_DIR}")
endforeach()
set_tests_properties(EndToEnd.NewProject/TypeScript PROPERTIES FIXTURES_REQUIRED web_package)
