mayfly_add_schema(suite_schema FILES schemas/suite.proto DEPENDS game_schema)
mayfly_skip_optimisation(suite_schema)

function(add_adapter_library name)
  add_library(${name} OBJECT ${ARGN})
  mayfly_see_private_headers(${name})
  mayfly_skip_optimisation(${name})
  target_include_directories(${name} PUBLIC "${Mayfly_SOURCE_DIR}/tools" "${Mayfly_SOURCE_DIR}/tools/testing")
  target_link_libraries(${name} PUBLIC test_support)
endfunction()

add_adapter_library(scripted_network adapters/scripted_network.cpp)
add_adapter_library(cpp_adapter_lines adapters/cpp_adapter.cpp)
target_link_libraries(cpp_adapter_lines PUBLIC scripted_network $<TARGET_OBJECTS:scripted_network> suite_schema)
add_adapter_library(c_network adapters/c_network.cpp)
target_link_libraries(c_network PUBLIC scripted_network $<TARGET_OBJECTS:scripted_network> mayfly::c_api)

add_executable(cpp_adapter adapters/cpp_main.cpp)
target_link_libraries(cpp_adapter PRIVATE cpp_adapter_lines)
add_executable(c_adapter adapters/c_adapter.c)
target_link_libraries(c_adapter PRIVATE c_network $<TARGET_OBJECTS:mayfly_c_api>)
add_executable(conformance_recorder
  recorder/authority_stories.cpp recorder/connection_stories.cpp recorder/simulation.cpp recorder/state_stories.cpp)
target_link_libraries(conformance_recorder PRIVATE cpp_adapter_lines next_game_schema other_game_schema GTest::gmock GTest::gtest_main)
mayfly_compile_in_batches(conformance_recorder)
foreach(target cpp_adapter c_adapter conformance_recorder)
  mayfly_see_private_headers(${target})
  mayfly_skip_optimisation(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
endforeach()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
function(add_conformance_test name)
  add_test(NAME Conformance.${name} COMMAND node "${here}/driver/run.js" ${ARGN})
  set_tests_properties(Conformance.${name} PROPERTIES TIMEOUT 300)
endfunction()

add_conformance_test(Cpp -- $<TARGET_FILE:cpp_adapter>)
add_conformance_test(C -- $<TARGET_FILE:c_adapter> "${here}/schemas/suite.binpb")

set(typescript node "${here}/adapters/typescript_adapter.js"
  "${PROJECT_SOURCE_DIR}/tests/client/web/dist/tests/client/web/generated/suite/suite.mayfly.js")
add_conformance_test(TypeScript -- ${typescript})
add_test(NAME Conformance.TypeScriptAgreesWithCppInRandomGames COMMAND "${here}/simulate.sh" "${PROJECT_BINARY_DIR}" ${typescript})
set_tests_properties(Conformance.TypeScript Conformance.TypeScriptAgreesWithCppInRandomGames
  PROPERTIES TIMEOUT 300 FIXTURES_REQUIRED web_package)

if(MAYFLY_BUILD_CSHARP)
  set(output "${PROJECT_BINARY_DIR}/tests/conformance/csharp")
  # The C library, with the scripted network inside it.
  add_library(csharp_network SHARED $<TARGET_OBJECTS:mayfly_c_api>)
  target_link_libraries(csharp_network PRIVATE c_network)
  set_target_properties(csharp_network PROPERTIES OUTPUT_NAME mayfly_c LIBRARY_OUTPUT_DIRECTORY "${output}")
  add_custom_command(OUTPUT "${output}/Mayfly.dll" COMMAND "${CMAKE_COMMAND}" -E copy "${MAYFLY_ASSEMBLY}" "${output}"
    DEPENDS "${MAYFLY_ASSEMBLY}")

  set(types "${output}/game.mayfly.cs" "${output}/suite.mayfly.cs" "${output}/SuiteSchema.cs")
  _mayfly_run_plugin(DIRECTORY "${output}" ROOTS "${here}/schemas" "${here}/../support"
    INPUTS suite.proto game.proto mayfly/standard.proto OPTIONS language=csharp target=Suite OUTPUTS ${types}
    DEPENDS "${here}/schemas/suite.proto" "${here}/../support/game.proto" COMMENT "Generating SuiteSchema in C#")
  mayfly_add_assembly(csharp_adapter "${output}/Adapter.exe" REFERENCES "${output}/Mayfly.dll"
    SOURCES adapters/CSharpAdapter.cs ${types})
  add_dependencies(csharp_adapter csharp_network)
  add_conformance_test(CSharp -- "${MAYFLY_MONO}" "${output}/Adapter.exe")
endif()
