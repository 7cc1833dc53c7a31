mayfly_add_test(standalone_tests SOURCES standalone_test.cpp LIBRARIES test_support PROPERTIES LABELS end_to_end)
target_include_directories(standalone_tests PRIVATE "${Mayfly_SOURCE_DIR}/client/c/include")
if(WIN32)
  target_compile_definitions(standalone_tests PRIVATE STANDALONE_LIBRARY="$<TARGET_FILE:mayfly_c>")
  add_dependencies(standalone_tests mayfly_c)
  set(library "$<TARGET_FILE:mayfly_c>")
else()
  # `./run standalone` makes it, in a build of its own. Until then these tests are skipped.
  set(library "${Mayfly_SOURCE_DIR}/build-standalone/lib/libmayfly_c.so")
  target_compile_definitions(standalone_tests PRIVATE STANDALONE_LIBRARY="${library}")
endif()
list(JOIN transports [[","]] quoted_transports)
target_compile_definitions(standalone_tests PRIVATE "MAYFLY_TRANSPORTS=\"${quoted_transports}\"")

add_end_to_end_test(Standalone.NeedsOnlyTheSystemAndExportsOnlyTheApi 60 "${CMAKE_CURRENT_SOURCE_DIR}/symbols_test.sh"
  "${library}" "${Mayfly_SOURCE_DIR}/client/c/include/mayfly/mayfly.h")
set_tests_properties(EndToEnd.Standalone.NeedsOnlyTheSystemAndExportsOnlyTheApi PROPERTIES SKIP_RETURN_CODE 77)
