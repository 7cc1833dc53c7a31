find_program(MAYFLY_MONO mono REQUIRED)
set(output "${PROJECT_BINARY_DIR}/tests/csharp")

# The C library, with a server and a virtual network inside it.
add_library(csharp_stage SHARED stage.cpp $<TARGET_OBJECTS:mayfly_c_api>)
mayfly_see_private_headers(csharp_stage)
mayfly_skip_optimisation(csharp_stage)
target_link_libraries(csharp_stage PRIVATE mayfly::c_api mayfly::cluster mayfly::rooms test_support race_schema random_input)
set_target_properties(csharp_stage PROPERTIES OUTPUT_NAME mayfly_c LIBRARY_OUTPUT_DIRECTORY "${output}")

set(tests "${PROJECT_SOURCE_DIR}/tests")
mayfly_generate_csharp(game GameSchema "${tests}/support" game.proto)
mayfly_generate_csharp(next_game NextGameSchema "${tests}/support" next_game.proto)
mayfly_generate_csharp(race RaceSchema "${tests}/latency" race.proto)
mayfly_generate_csharp(everything EverythingSchema "${tests}/common/schema/protos" everything.proto player.proto shared/imported.proto)
mayfly_generate_csharp(awkward AwkwardSchema "${tests}/tools/protoc-gen-mayfly/protos" awkward.proto)
mayfly_generate_csharp(own OwnSchema "${CMAKE_CURRENT_SOURCE_DIR}" own.proto)
# Generated code gives a game no warning, and needs no unsafe code.
mayfly_add_assembly(csharp_test_types "${output}/Types.dll" REFERENCES "${MAYFLY_ASSEMBLY}"
  SOURCES ${game} ${next_game} ${race} ${everything} ${awkward} ${own} FLAGS -target:library -warnaserror "-doc:${output}/Types.xml")

# A runtime looks for the native library beside Mayfly.dll.
add_custom_command(OUTPUT "${output}/Mayfly.dll" COMMAND "${CMAKE_COMMAND}" -E copy "${MAYFLY_ASSEMBLY}" "${output}"
  DEPENDS "${MAYFLY_ASSEMBLY}")

set(groups Codec Commands Garbage Latency News Rooms Usage)
list(TRANSFORM groups APPEND Tests.cs OUTPUT_VARIABLE sources)
mayfly_add_assembly(csharp_tests "${output}/Tests.exe" REFERENCES "${output}/Mayfly.dll" "${output}/Types.dll"
  SOURCES Runner.cs Stage.cs ${sources})
add_dependencies(csharp_tests csharp_test_types csharp_stage)

foreach(group IN LISTS groups)
  add_test(NAME CSharp.${group} COMMAND "${MAYFLY_MONO}" "${output}/Tests.exe" ${group})
  set_tests_properties(CSharp.${group} PROPERTIES TIMEOUT 120)
endforeach()

mayfly_generate_csharp(arena ArenaSchema "${PROJECT_SOURCE_DIR}/examples/arena" arena.proto)
mayfly_add_assembly(csharp_player "${PROJECT_BINARY_DIR}/lib/ArenaPlayer.exe" STRICT REFERENCES "${MAYFLY_ASSEMBLY}"
  SOURCES "${PROJECT_SOURCE_DIR}/examples/csharp/Player.cs" "${PROJECT_SOURCE_DIR}/examples/manual/Manual.cs" ${arena})
add_test(NAME CSharp.PlaysTheArena
  COMMAND "${tests}/client/c/play_arena.sh" "$<TARGET_FILE_DIR:arena-server>" "${MAYFLY_MONO}" "${PROJECT_BINARY_DIR}/lib/ArenaPlayer.exe")
set_tests_properties(CSharp.PlaysTheArena PROPERTIES TIMEOUT 90 ENVIRONMENT TRANSPORT=tls)
add_test(NAME CSharp.ItsStructsAndEnumsAreThoseOfTheHeader
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layout_test.sh" "${PROJECT_BINARY_DIR}")
add_end_to_end_test(BenchBindings 120 "${PROJECT_SOURCE_DIR}/tools/bench/bindings/run.sh" "${PROJECT_BINARY_DIR}" 100 80)
add_end_to_end_test(PackageCSharp 120 "${tests}/end_to_end/package_test.sh" CSharp "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
