add_test(NAME Web.Builds
  COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/build.js" "$<TARGET_FILE_DIR:protoc-gen-mayfly>" "$<TARGET_FILE:protobuf::protoc>")
set_tests_properties(Web.Builds PROPERTIES TIMEOUT 180 FIXTURES_SETUP web_package)

# Without code generation from strings, Node is as strict as a Content-Security-Policy.
foreach(name arena authority block connection fuzz hidden_tab hostile_server latency package usage values)
  add_test(NAME Web.${name} COMMAND node --expose-gc --disallow-code-generation-from-strings
    "${CMAKE_CURRENT_SOURCE_DIR}/dist/tests/client/web/${name}_test.js")
  set_tests_properties(Web.${name} PROPERTIES TIMEOUT 120 FIXTURES_REQUIRED web_package
    ENVIRONMENT "MAYFLY_BIN=$<TARGET_FILE_DIR:mayfly>")
endforeach()

add_test(NAME Web.world COMMAND "${PROJECT_SOURCE_DIR}/tests/world/with_services.sh"
  node "${CMAKE_CURRENT_SOURCE_DIR}/dist/tests/client/web/world_test.js")
set_tests_properties(Web.world PROPERTIES TIMEOUT 120 FIXTURES_REQUIRED web_package
  ENVIRONMENT "MAYFLY_BIN=$<TARGET_FILE_DIR:mayfly>")
