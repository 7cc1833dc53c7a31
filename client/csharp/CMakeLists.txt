find_program(MAYFLY_MCS mcs REQUIRED)

# mayfly_add_assembly(<target> <output> [STRICT] SOURCES <file>... [REFERENCES <assembly>...] [FLAGS <flag>...])
#
# Compiles C# with Mono's compiler, whose language level every supported engine has. STRICT is for Mayfly's own source.
function(mayfly_add_assembly target output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "STRICT" "" "SOURCES;REFERENCES;FLAGS")
  list(TRANSFORM arg_REFERENCES PREPEND -reference: OUTPUT_VARIABLE references)
  if(arg_STRICT AND MAYFLY_WARNINGS_AS_ERRORS)
    list(APPEND arg_FLAGS -warnaserror)
  endif()
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${MAYFLY_MCS}" -langversion:7.2 -optimize -warn:4 -codepage:utf8 "-out:${output}" ${references} ${arg_FLAGS} ${arg_SOURCES}
    DEPENDS ${arg_SOURCES} ${arg_REFERENCES}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${output}")
  if(arg_REFERENCES)
    add_dependencies(${target} mayfly_csharp)
  endif()
endfunction()

# Generates the C# of some files in one folder, and sets <result> to its paths. <name> is the schema's class.
function(mayfly_generate_csharp result name folder)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  list(TRANSFORM ARGN REPLACE "(.*)\\.proto$" "${output}/\\1.mayfly.cs" OUTPUT_VARIABLE generated)
  list(APPEND generated "${output}/${name}.cs")
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE files)
  _mayfly_run_plugin(DIRECTORY "${output}" ROOTS "${folder}" INPUTS ${files} mayfly/standard.proto
    OPTIONS language=csharp target=${name} OUTPUTS ${generated} DEPENDS ${files} COMMENT "Generating ${name} in C#")
  set(${result} "${generated}" PARENT_SCOPE)
endfunction()

_mayfly_run_plugin(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" INPUTS ${MAYFLY_BUILTIN_PROTOS} OPTIONS builtin language=csharp
  OUTPUTS "${CMAKE_CURRENT_BINARY_DIR}/Standard.cs" COMMENT "Generating Mayfly's built-in types in C#")
file(CONFIGURE OUTPUT Version.cs CONTENT "[assembly: System.Reflection.AssemblyVersion(\"${PROJECT_VERSION}\")]\n")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS Runtime/*.cs)
set(MAYFLY_ASSEMBLY "${PROJECT_BINARY_DIR}/lib/Mayfly.dll" CACHE INTERNAL "The C# library")
mayfly_add_assembly(mayfly_csharp "${MAYFLY_ASSEMBLY}" STRICT
  SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/Standard.cs" "${CMAKE_CURRENT_BINARY_DIR}/Version.cs"
  FLAGS -target:library -unsafe -nowarn:1591 "-doc:${PROJECT_BINARY_DIR}/lib/Mayfly.xml")
