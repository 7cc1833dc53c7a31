if(NOT WIN32)
  # The one check of the Windows code that needs neither its libraries nor Wine.
  add_test(NAME Windows.PlatformFilesAndPublicHeadersCompile
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile_test.sh" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  set_tests_properties(Windows.PlatformFilesAndPublicHeadersCompile PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()

mayfly_add_schema(macros_schema FILES macros.proto)
mayfly_skip_optimisation(macros_schema)
if(NOT WIN32)
  return()
endif()

mayfly_add_test(windows_tests SOURCES console_test.cpp left_out_test.cpp system_trust_test.cpp threads_test.cpp timers_test.cpp
  LIBRARIES test_support mayfly::rooms OpenSSL::SSL crypt32)
# Some of them include windows.h.
set_target_properties(windows_tests PROPERTIES UNITY_BUILD OFF)

set(MAYFLY_LINUX_PROGRAMS "${PROJECT_SOURCE_DIR}/build/bin" CACHE PATH "Where a Linux build of arena-server is")
foreach(case TheClientPlaysTheArenaOverTlsAgainstLinux ACProgramPlaysTheArenaThroughTheDll
    AServerKeepsItsStoreLockedAndSavesOnCtrlC TheToolsTakeNamesInAnyScript AGameBuildsAgainstTheInstalledPackage)
  add_end_to_end_test(Windows.${case} 300 "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh" ${case}
    "$<TARGET_FILE_DIR:arena-client>" "${MAYFLY_LINUX_PROGRAMS}")
endforeach()
