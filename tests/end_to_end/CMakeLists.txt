set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(bin "$<TARGET_FILE_DIR:arena-server>")

add_executable(other_game_client other_game_client.cpp)
target_link_libraries(other_game_client PRIVATE other_game_schema mayfly::client)
set_target_properties(other_game_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

function(add_end_to_end_test name seconds)
  add_test(NAME EndToEnd.${name} COMMAND ${ARGN})
  set_tests_properties(EndToEnd.${name} PROPERTIES TIMEOUT ${seconds} LABELS end_to_end)
endfunction()

foreach(case PortInUse AbsentServer BadUrl MismatchedSchema GarbageClosesOnlyItsConnection SignalsShutDownCleanly
    AKilledServerIsAnError)
  add_end_to_end_test(${case} 60 "${here}/programs_test.sh" ${case} "${bin}" $<TARGET_FILE:other_game_client>)
endforeach()

foreach(case AKilledServersCapturePlays ASignalSavesTheRecentPast AChangedDamageIsPinnedToItsTick TheToolsWorkOnAMatch
    ACaptureIsServedToGameClients BadFilesAreRefused AFullDiskStopsOnlyTheCapture)
  add_end_to_end_test(${case} 60 "${here}/captures_test.sh" ${case} "${bin}")
endforeach()

add_executable(worker_failure worker_failure.cpp)
target_link_libraries(worker_failure PRIVATE arena_game GTest::gtest_main)
target_compile_definitions(worker_failure PRIVATE ARENA_WORKER="$<TARGET_FILE:arena-worker>")
target_compile_options(worker_failure PRIVATE -O0)
set_target_properties(worker_failure PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
add_end_to_end_test(WorkerFailure 120 worker_failure)

add_end_to_end_test(Demo 90 "${PROJECT_SOURCE_DIR}/scripts/demo" "${bin}" "${CMAKE_CURRENT_BINARY_DIR}/demo.mayfly")

set(bench "${here}/bench_test.sh" $<TARGET_FILE:mayfly-bench>)
add_end_to_end_test(BenchBroadcast 300 ${bench} broadcast 981280.472 1.5)
add_end_to_end_test(BenchBroadcastExact 300 ${bench} broadcast 981280.472 6.5 --exact)
add_end_to_end_test(BenchInterest 300 ${bench} interest 9987901.366 1.5)
add_end_to_end_test(BenchSparse 300 ${bench} sparse 99942559.714 3.0)
add_end_to_end_test(BenchSeek 300 $<TARGET_FILE:mayfly-bench> seek)
add_end_to_end_test(BenchDecay 300 $<TARGET_FILE:mayfly-bench> decay --frames 20000)
add_end_to_end_test(BenchChurn 300 $<TARGET_FILE:mayfly-bench> churn)
set_tests_properties(EndToEnd.BenchChurn PROPERTIES PASS_REGULAR_EXPRESSION "\"allocsPerFrame\":0.000,\"verified\":true")
foreach(way teleports crowd writers)
  add_end_to_end_test(BenchUnkind_${way} 300 $<TARGET_FILE:mayfly-bench> interest --ticks 10 --threads 2 --unkind ${way})
endforeach()
# Fewer than 20,000 updates shows that some were merged. It runs alone, since clients that are starved of CPU take
# hundreds of ticks in a frame, and gigabytes for their lists.
add_end_to_end_test(BenchUnkind_slow 300 $<TARGET_FILE:mayfly-bench> flood --exact --ticks 400 --unkind slow)
set_tests_properties(EndToEnd.BenchUnkind_slow PROPERTIES RUN_SERIAL ON
  PASS_REGULAR_EXPRESSION "\"updatesPerClientPerTick\":1[5-9].*\"verified\":true")

# The counts are those of one compiler, and have a tenth to spare.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]" AND CMAKE_BUILD_TYPE STREQUAL "Release"
    AND CMAKE_CXX_FLAGS_RELEASE STREQUAL "-O2 -DNDEBUG" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(instructions "${here}/instructions_test.sh" $<TARGET_FILE:mayfly-bench>)
  add_end_to_end_test(InstructionsOfABroadcastClient 600 ${instructions} client 410 broadcast)
  add_end_to_end_test(InstructionsOfAnInterestServer 600 ${instructions} server 365 interest)
  add_end_to_end_test(InstructionsOfASparseServer 600 ${instructions} server 90 sparse)
endif()

# A user's build would not link against instrumented libraries.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  foreach(way Installed Fetched)
    add_end_to_end_test(Package${way} 1200 "${here}/package_test.sh" ${way} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  endforeach()
endif()
