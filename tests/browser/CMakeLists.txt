function(add_browser_test name script)
  add_test(NAME Browser.${name} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "$<TARGET_FILE_DIR:arena-server>" ${ARGN})
  set_tests_properties(Browser.${name} PROPERTIES TIMEOUT 300 LABELS end_to_end FIXTURES_REQUIRED web_package)
endfunction()

add_browser_test(ThePagesStepIsTheServers movement_test.js)
add_browser_test(ExcaliburAndCrafty engines_test.js chromium)
# `./run test-browsers` hides the page for a whole minute, and uses Firefox too.
add_browser_test(TwoPagesAndBotsPlayAMatch arena_test.js chromium 12)
set_tests_properties(Browser.TwoPagesAndBotsPlayAMatch PROPERTIES RUN_SERIAL ON)
# `./run test-browsers` also uses Firefox and a wide window, does more jobs, and takes screenshots.
add_test(NAME Browser.TheInspectorDoesADevelopersJobs COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/inspector_test.js"
  "$<TARGET_FILE_DIR:mayfly>" "$<TARGET_FILE:inspector-sample>" chromium 960)
set_tests_properties(Browser.TheInspectorDoesADevelopersJobs PROPERTIES TIMEOUT 300 LABELS end_to_end)
