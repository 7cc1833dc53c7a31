mayfly_add_test(c_api_tests
  SOURCES commands_test.cpp handles_test.cpp latency_test.cpp news_test.cpp rooms_test.cpp twin_test.cpp values_test.cpp
  LIBRARIES mayfly::c_api mayfly::cluster mayfly::rooms test_support lists_game_schema next_game_schema other_game_schema race_schema random_input)

# tests/standalone and tests/windows use the DLL.
if(WIN32)
  return()
endif()

# These use the shared library, from C and over real sockets.
add_executable(c_lifetime_test lifetime_test.c)
target_link_libraries(c_lifetime_test PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(c_lifetime_test PRIVATE "$<TARGET_PROPERTY:mayfly::c,INTERFACE_INCLUDE_DIRECTORIES>")
set_target_properties(c_lifetime_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
add_dependencies(c_lifetime_test mayfly_c)

set(library_test "${CMAKE_CURRENT_SOURCE_DIR}/library_test.sh")
foreach(case OnlyTheApiIsExported TheHeaderIsC99AndCpp ClientsLeaveNoThreadOrMemory)
  add_test(NAME CApiLibrary.${case} COMMAND "${library_test}" ${case} "${PROJECT_BINARY_DIR}")
endforeach()
foreach(transport IN LISTS transports)
  add_test(NAME CApiLibrary.PlaysTheArena/${transport}
    COMMAND "${PROJECT_SOURCE_DIR}/tests/client/c/play_arena.sh" "$<TARGET_FILE_DIR:arena-server>" $<TARGET_FILE:arena-player>)
  set_tests_properties(CApiLibrary.PlaysTheArena/${transport} PROPERTIES ENVIRONMENT TRANSPORT=${transport} TIMEOUT 90)
endforeach()
