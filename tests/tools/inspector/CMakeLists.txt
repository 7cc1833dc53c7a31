mayfly_add_test(inspector_tests SOURCES file_test.cpp live_test.cpp property_test.cpp LIBRARIES mayfly::captures mayfly::inspector mayfly::lines test_support)

function(add_page_test name case)
  add_test(NAME Inspector.${name} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/page_test.js" ${case}
    "$<TARGET_FILE_DIR:mayfly>" "${PROJECT_BINARY_DIR}/tests/end_to_end/demo.mayfly")
  set_tests_properties(Inspector.${name} PROPERTIES TIMEOUT 180 LABELS end_to_end FIXTURES_REQUIRED demo_capture ${ARGN})
endfunction()

foreach(case TheDemosCaptureShowsWhatStateGives EveryViewWorks AFileThatIsCutShortSaysSo OnlyItsOwnPageIsServed)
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
