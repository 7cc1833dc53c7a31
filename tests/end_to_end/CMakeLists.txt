set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(bin "$<TARGET_FILE_DIR:arena-server>")

add_executable(other_game_client other_game_client.cpp)
target_link_libraries(other_game_client PRIVATE other_game_schema mayfly::client)
set_target_properties(other_game_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

foreach(case BadUrl GarbageClosesOnlyItsConnection)
  add_end_to_end_test(${case} 60 "${here}/programs_test.sh" ${case} "${bin}" $<TARGET_FILE:other_game_client>)
endforeach()
foreach(case PortInUse AbsentServer MismatchedSchema SignalsShutDownCleanly AKilledServerIsAnError
    AWorkerThatIsNotGrantedSaysSo)
  add_test_on_each_transport(${case} 60 "${here}/programs_test.sh" ${case} "${bin}" $<TARGET_FILE:other_game_client>)
endforeach()

add_end_to_end_test(BadFilesAreRefused 60 "${here}/captures_test.sh" BadFilesAreRefused "${bin}")
foreach(case AKilledServersCapturePlays TheToolsWorkOnAMatch ACaptureIsServedToGameClients ASignalSavesTheRecentPast
    AChangedDamageIsPinnedToItsTick AFullDiskStopsOnlyTheCapture)
  add_test_on_each_transport(${case} 60 "${here}/captures_test.sh" ${case} "${bin}")
endforeach()

if(MAYFLY_WITH_QUIC)
  foreach(case AMatchOverTlsSurvivesABadLink AnotherLibrarysTokensAndOursAgree StrangersAreToldWhy BotsEachTakeAToken)
    add_end_to_end_test(${case}/quic 60 "${here}/security_test.sh" ${case} "${bin}" quic)
  endforeach()
endif()
foreach(case AMatchOverTlsSurvivesABadLink AnotherLibrarysTokensAndOursAgree OpensslAgreesWithTheCertificateAndTheHandshake
    StrangersAreToldWhy BotsEachTakeAToken)
  add_end_to_end_test(${case} 60 "${here}/security_test.sh" ${case} "${bin}")
endforeach()

foreach(case AScreenshotShowsTheGameAndACapture KeysAndTheMousePlay)
  add_test_on_each_transport(${case} 90 "${here}/window_test.sh" ${case} "${bin}")
endforeach()

mayfly_add_test(socket_tests SOURCES siege_test.cpp sockets_test.cpp LIBRARIES test_support PROPERTIES LABELS end_to_end RUN_SERIAL ON)
if(MAYFLY_WITH_QUIC)
  target_sources(socket_tests PRIVATE quic_test.cpp)
  mayfly_add_test(quic_hello_test SOURCES quic_hello_test.cpp LIBRARIES test_support mayfly::net PROPERTIES LABELS end_to_end)
  target_link_options(quic_hello_test PRIVATE -Wl,--wrap=gnutls_init)
endif()

mayfly_add_test(worker_failure_test SOURCES worker_failure_test.cpp LIBRARIES arena_game mayfly::net
  PROPERTIES LABELS end_to_end)
target_compile_definitions(worker_failure_test PRIVATE ARENA_WORKER="$<TARGET_FILE:arena-worker>")
add_dependencies(worker_failure_test arena-worker)

add_executable(trading_server trading_server.cpp)
target_include_directories(trading_server PRIVATE ..)
target_link_libraries(trading_server PRIVATE game_schema mayfly::hosting)
target_compile_options(trading_server PRIVATE -O1)
set_target_properties(trading_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

mayfly_add_test(crash_test SOURCES crash_test.cpp LIBRARIES test_support mayfly::hosting PROPERTIES LABELS end_to_end)
target_compile_definitions(crash_test PRIVATE TRADING_SERVER="$<TARGET_FILE:trading_server>")
add_dependencies(crash_test trading_server)

list(JOIN transports [[","]] quoted_transports)
foreach(target crash_test socket_tests worker_failure_test)
  target_compile_definitions(${target} PRIVATE "MAYFLY_TRANSPORTS=\"${quoted_transports}\"")
endforeach()

foreach(case AWorldFileSeedsOnlyANewStore TheMetricsPassPromtool SigtermDrains)
  add_test_on_each_transport(${case} 90 "${here}/hosting_test.sh" ${case} "${bin}" $<TARGET_FILE:trading_server>)
endforeach()
foreach(case ASecondServerIsRefused AReadOnlyFolderIsRefused AFullDiskLosesNothingThatWasCommitted HealthFollowsTheTicks
    TheAdminTokenGuardsTheMetricsAndNotTheProbes AMistakeInAFilesNameLosesNothing)
  add_end_to_end_test(${case} 90 "${here}/hosting_test.sh" ${case} "${bin}" $<TARGET_FILE:trading_server>)
endforeach()

foreach(case Rule37_AStoreThatLostItsLogIsRefusedUntilThatIsAccepted Rule39_ARestartKeepsTheCaptureOfTheCrash
    Rule39_FilesThatHoldAWorldArePrivate Rule39_AKilledBackupLeavesNothingForLong AStoppedCaptureShowsInTheMetrics
    ALogThatNobodyReadsStopsNeitherTicksNorSigterm ALogThatIsReadAgainSaysHowMuchWasDropped)
  add_end_to_end_test(${case} 90 "${here}/operations_test.sh" ${case} "${bin}")
endforeach()
add_test_on_each_transport(Rule39_NoDescriptorReachesAChildProcess 60 "${here}/operations_test.sh"
  Rule39_NoDescriptorReachesAChildProcess "${bin}")
# Over quic:// a client needs no descriptor.
foreach(transport tcp tls)
  add_end_to_end_test(WithNoDescriptorsLeftJoinsAreRefusedAndLogged/${transport} 60 env TRANSPORT=${transport}
    "${here}/operations_test.sh" WithNoDescriptorsLeftJoinsAreRefusedAndLogged "${bin}")
endforeach()

add_end_to_end_test(NoFormOfAPublicKeyIsASecret 90 "${here}/keys_test.sh" NoFormOfAPublicKeyIsASecret "${bin}" tls)
foreach(transport IN LISTS transports)
  if(NOT transport STREQUAL "tcp")
    foreach(case AnyCertificateOfTheChainCanBeTrusted AnExpiredCertificateKeepsAServerFromStarting
        SighupReloadsCertificatesAndKeys)
      add_end_to_end_test(${case}/${transport} 60 "${here}/keys_test.sh" ${case} "${bin}" ${transport})
    endforeach()
  endif()
endforeach()

# Debian's own, which has python3-yaml.
add_end_to_end_test(Compose 180 /usr/bin/python3 -B "${here}/compose_test.py" "${bin}")
add_end_to_end_test(KeySets 120 /usr/bin/python3 -B "${here}/key_set_test.py" "${bin}")
add_end_to_end_test(Agones 120 /usr/bin/python3 -B "${here}/agones_test.py" "${bin}" $<TARGET_FILE:trading_server>)

add_end_to_end_test(Demo 90 "${PROJECT_SOURCE_DIR}/scripts/demo" "${bin}" "${CMAKE_CURRENT_BINARY_DIR}/demo.mayfly")
set_tests_properties(EndToEnd.Demo PROPERTIES FIXTURES_SETUP demo_capture)
foreach(transport IN LISTS transports)
  if(NOT transport STREQUAL "tcp")
    add_end_to_end_test(Demo/${transport} 90 env TRANSPORT=${transport} "${PROJECT_SOURCE_DIR}/scripts/demo" "${bin}"
      "${CMAKE_CURRENT_BINARY_DIR}/demo-${transport}.mayfly")
  endif()
endforeach()

set(bench "${here}/bench_test.sh" $<TARGET_FILE:mayfly-bench>)
add_end_to_end_test(BenchBroadcast 300 ${bench} broadcast 981280.472 1.2)
add_end_to_end_test(BenchBroadcastOwnerOnly 300 ${bench} broadcast 981280.472 1.2 --owner-only)
add_end_to_end_test(BenchBroadcastExact 300 ${bench} broadcast 981280.472 5 --exact)
add_end_to_end_test(BenchInterest 300 ${bench} interest 9987901.366 1.3)
if(MAYFLY_WITH_QUIC)
  add_end_to_end_test(BenchInterest/quic 300 ${bench} interest 9987901.366 3.5 --transport quic)
  set_tests_properties(EndToEnd.BenchInterest/quic PROPERTIES RUN_SERIAL ON)
  add_end_to_end_test(BenchAge 120 $<TARGET_FILE:mayfly-bench> age --seconds 2)
  set_tests_properties(EndToEnd.BenchAge PROPERTIES SKIP_REGULAR_EXPRESSION "cannot make a network namespace|cannot open /dev/net/tun")
endif()
foreach(transport IN LISTS transports)
  add_end_to_end_test(BenchBurst/${transport} 120 $<TARGET_FILE:mayfly-bench> burst --clients 100 --transport ${transport})
  set_tests_properties(EndToEnd.BenchBurst/${transport} PROPERTIES PASS_REGULAR_EXPRESSION "\"joined\":100,.*\"verified\":true")
endforeach()
add_end_to_end_test(BenchSparse 300 ${bench} sparse 99942559.714 2.5)
add_end_to_end_test(BenchSparseExact 300 ${bench} sparse 99942559.714 5 --exact)
add_end_to_end_test(BenchRooms 300 $<TARGET_FILE:mayfly-bench> rooms --rooms 100 --ticks 20)
set_tests_properties(EndToEnd.BenchRooms PROPERTIES PASS_REGULAR_EXPRESSION "\"emptyRoomKiB\":1?[0-9]?[0-9][.].*\"verified\":true")
add_end_to_end_test(BenchWorld 300 "${PROJECT_SOURCE_DIR}/tools/bench/world.sh" $<TARGET_FILE:mayfly-bench>
  --servers 2 --entities 1000 --ticks 20 --scattered)
add_end_to_end_test(BenchSeek 300 $<TARGET_FILE:mayfly-bench> seek)
add_end_to_end_test(BenchStore 300 $<TARGET_FILE:mayfly-bench> broadcast --ticks 20 --store)
add_end_to_end_test(BenchStartUp 300 $<TARGET_FILE:mayfly-bench> start-up --entities 10000)
add_end_to_end_test(BenchCollision 300 $<TARGET_FILE:mayfly-bench> collision)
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
  add_end_to_end_test(InstructionsOfABroadcastClient 600 ${instructions} client 220 broadcast)
  add_end_to_end_test(InstructionsOfABroadcastServer 600 ${instructions} server 7.7 broadcast)
  add_end_to_end_test(InstructionsOfAnOwnerOnlyServer 600 ${instructions} server 11.1 broadcast --owner-only)
  add_end_to_end_test(InstructionsOfAnInterestServer 600 ${instructions} server 235 interest)
  add_end_to_end_test(InstructionsOfRestingChildren 600 "${here}/resting_children_test.sh" $<TARGET_FILE:mayfly-bench>)
  add_end_to_end_test(InstructionsOfASparseServer 600 ${instructions} server 49 sparse)
endif()

# PackageTarball builds it as a user would. Here it is only so that it is linted.
add_subdirectory(parts)

# A user's build would not link against instrumented libraries.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  foreach(way Tarball Deb Fetched)
    add_end_to_end_test(Package${way} 1200 "${here}/package_test.sh" ${way} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  endforeach()
endif()
