mayfly_add_test(inspector_tests SOURCES file_test.cpp live_test.cpp property_test.cpp LIBRARIES mayfly_inspector test_support)

foreach(case TheDemosCaptureShowsWhatStateGives EveryViewWorks ALiveServerShowsWhatStateGives PlayersTextStaysText
    AHundredThousandEntities AFileThatIsCutShortSaysSo OnlyItsOwnPageIsServed BadInputIsRefused)
  add_test(NAME Inspector.${case} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/page_test.js" ${case}
    "$<TARGET_FILE_DIR:mayfly>" "${PROJECT_BINARY_DIR}/tests/end_to_end/demo.mayfly")
  set_tests_properties(Inspector.${case} PROPERTIES TIMEOUT 180 LABELS end_to_end FIXTURES_REQUIRED demo_capture)
endforeach()
