mayfly_add_schema(sample_schema FILES sample.proto)
add_library(inspector_sample STATIC sample.cpp)
target_link_libraries(inspector_sample PUBLIC sample_schema mayfly::testing)
add_executable(inspector-sample write_sample.cpp)
target_link_libraries(inspector-sample PRIVATE inspector_sample)
set_target_properties(inspector-sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
foreach(target sample_schema inspector_sample inspector-sample)
  mayfly_skip_optimisation(${target})
endforeach()

mayfly_add_test(inspector_tests SOURCES file_test.cpp live_test.cpp property_test.cpp search_test.cpp views_test.cpp
  LIBRARIES inspector_sample mayfly::captures mayfly::inspector mayfly::lines mayfly::zone test_support)
target_compile_definitions(inspector_tests PRIVATE MAYFLY_TEST_DATA="${Mayfly_SOURCE_DIR}/tests/data")

function(add_page_test name case)
  add_test(NAME Inspector.${name} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/page_test.js" ${case}
    "$<TARGET_FILE_DIR:mayfly>" "${PROJECT_BINARY_DIR}/tests/end_to_end/demo.mayfly")
  set_tests_properties(Inspector.${name} PROPERTIES TIMEOUT 180 LABELS end_to_end FIXTURES_REQUIRED demo_capture ${ARGN})
endfunction()

foreach(case TheDemosCaptureShowsWhatStateGives EveryViewWorks AFileThatIsCutShortSaysSo OnlyItsOwnPageIsServed
    TheLastFourRoomsStayOpen)
  add_page_test(${case} ${case})
endforeach()
foreach(case ALiveServerShowsWhatStateGives PlayersTextStaysText AHundredThousandEntities BadInputIsRefused)
  foreach(transport IN LISTS transports)
    add_page_test(${case}/${transport} ${case} ENVIRONMENT TRANSPORT=${transport})
  endforeach()
endforeach()

add_test(NAME Inspector.ASharedWorldIsColouredByServer COMMAND "${PROJECT_SOURCE_DIR}/tests/world/with_services.sh"
  node "${CMAKE_CURRENT_SOURCE_DIR}/page_test.js" ASharedWorldIsColouredByServer "$<TARGET_FILE_DIR:mayfly>")
set_tests_properties(Inspector.ASharedWorldIsColouredByServer PROPERTIES TIMEOUT 180 LABELS end_to_end)
