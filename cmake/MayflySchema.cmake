# Whoever includes this file has set MAYFLY_PROTO_DIR to the directory that holds mayfly/options.proto. The functions
# below are called from any directory, where that variable may be out of scope.
set_property(GLOBAL PROPERTY MAYFLY_PROTO_DIR "${MAYFLY_PROTO_DIR}")

# mayfly_add_schema(<target> FILES <file>... [IMPORT_DIRS <directory>...] [DEPENDS <schema target>...])
#
# Makes a static library of the C++ types for some .proto files. A file is known by its path below the first of
# IMPORT_DIRS that holds it, or else below the outermost directory of FILES that does. "a/b.proto" is imported by that
# name, and gives the header "a/b.mayfly.h". DEPENDS names the schema targets whose files these import.
function(mayfly_add_schema target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;IMPORT_DIRS;DEPENDS")
  if(NOT arg_FILES OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: mayfly_add_schema(<target> FILES <file>... [IMPORT_DIRS <dir>...] [DEPENDS <target>...])")
  endif()
  _mayfly_claim_identifier(${target} identifier)
  _mayfly_make_absolute(files ${arg_FILES})
  _mayfly_make_absolute(roots ${arg_IMPORT_DIRS})
  _mayfly_add_default_roots(roots ${files})

  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  set(generated "${output}/${identifier}.schema.cc")
  set(names "")
  foreach(file IN LISTS files)
    _mayfly_import_name(name "${file}" ${roots})
    list(APPEND names "${name}")
    string(REGEX REPLACE "\\.[Pp][Rr][Oo][Tt][Oo]$" "" stem "${name}")
    list(APPEND generated "${output}/${stem}.mayfly.h" "${output}/${stem}.mayfly.cc")
  endforeach()

  set(inputs ${files})
  foreach(dependency IN LISTS arg_DEPENDS)
    _mayfly_inherit(${target} ${dependency})
  endforeach()
  list(TRANSFORM names PREPEND "provided=" OUTPUT_VARIABLE provided)
  _mayfly_run_plugin(DIRECTORY "${output}" ROOTS ${roots} INPUTS ${inputs} mayfly/standard.proto
    OPTIONS target=${identifier} ${provided} OUTPUTS ${generated} DEPENDS ${files}
    COMMENT "Generating the schema ${target}")

  add_library(${target} STATIC ${generated})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${output}>")
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:MSVC>:/bigobj;/utf-8>")
  target_link_libraries(${target} PUBLIC mayfly::common ${arg_DEPENDS})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    MAYFLY_SCHEMA_FILES "${files}" MAYFLY_SCHEMA_NAMES "${names}" MAYFLY_SCHEMA_ROOTS "${roots}")
endfunction()

# Adds the files, names and roots of a dependency to the caller's. Every import must be among them, so they are all that
# the generated code can depend on.
function(_mayfly_inherit target dependency)
  set(inherited "")
  if(TARGET ${dependency})
    get_target_property(inherited ${dependency} MAYFLY_SCHEMA_FILES)
  endif()
  if(NOT inherited)
    message(FATAL_ERROR "${target} DEPENDS on ${dependency}, which is not from an earlier mayfly_add_schema().")
  endif()
  foreach(list files names roots)
    string(TOUPPER "MAYFLY_SCHEMA_${list}" property)
    get_target_property(inherited ${dependency} ${property})
    list(APPEND ${list} ${inherited})
    list(REMOVE_DUPLICATES ${list})
    set(${list} "${${list}}" PARENT_SCOPE)
  endforeach()
endfunction()

# The target's name becomes part of a C++ name, which keeps the schema() functions of two targets apart.
function(_mayfly_claim_identifier target result)
  string(MAKE_C_IDENTIFIER "${target}" identifier)
  get_property(owner GLOBAL PROPERTY MAYFLY_SCHEMA_OWNER_${identifier})
  if(owner)
    message(FATAL_ERROR "The schema targets ${owner} and ${target} are both ${identifier} in C++. Rename one.")
  endif()
  set_property(GLOBAL PROPERTY MAYFLY_SCHEMA_OWNER_${identifier} ${target})
  set(${result} ${identifier} PARENT_SCOPE)
endfunction()

function(_mayfly_make_absolute result)
  set(paths "")
  foreach(path IN LISTS ARGN)
    get_filename_component(path "${path}" ABSOLUTE)
    list(APPEND paths "${path}")
  endforeach()
  list(REMOVE_DUPLICATES paths)
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Sets <result> to the path of <file> below the first of the other arguments that holds it, or to nothing.
function(_mayfly_import_name result file)
  set(${result} "" PARENT_SCOPE)
  foreach(root IN LISTS ARGN)
    cmake_path(IS_PREFIX root "${file}" is_inside)
    if(is_inside)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${root}" OUTPUT_VARIABLE name)
      set(${result} "${name}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Extends the list named <variable> until it holds a root for each of the files that follow.
function(_mayfly_add_default_roots variable)
  set(directories "")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file PARENT_PATH directory)
    list(APPEND directories "${directory}")
  endforeach()
  list(SORT directories) # A directory sorts before those inside it.
  foreach(directory IN LISTS directories)
    _mayfly_import_name(name "${directory}" ${${variable}})
    if(name STREQUAL "")
      list(APPEND ${variable} "${directory}")
    endif()
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# A cross-build for Windows has protoc.exe and the plugin's .exe, which run under its emulator.
function(_mayfly_protoc_command result)
  set(${result} protobuf::protoc PARENT_SCOPE)
  if(WIN32 AND CMAKE_CROSSCOMPILING)
    set(${result} ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:protobuf::protoc>" PARENT_SCOPE)
  endif()
endfunction()

function(_mayfly_run_plugin)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "DIRECTORY;COMMENT" "ROOTS;INPUTS;OPTIONS;OUTPUTS;DEPENDS")
  get_property(proto_dir GLOBAL PROPERTY MAYFLY_PROTO_DIR)
  set(roots ${arg_ROOTS} "${proto_dir}" ${MAYFLY_PROTOBUF_PROTO_DIR})
  list(TRANSFORM roots PREPEND "--proto_path=")
  list(TRANSFORM arg_OPTIONS PREPEND "--mayfly_opt=")
  _mayfly_protoc_command(protoc)
  add_custom_command(
    OUTPUT ${arg_OUTPUTS}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_DIRECTORY}"
    COMMAND ${protoc} "--plugin=protoc-gen-mayfly=$<TARGET_FILE:mayfly::protoc-gen-mayfly>"
      "--mayfly_out=${arg_DIRECTORY}" ${arg_OPTIONS} ${roots} ${arg_INPUTS}
    DEPENDS mayfly::protoc-gen-mayfly protobuf::protoc ${arg_DEPENDS}
      "${proto_dir}/mayfly/options.proto" "${proto_dir}/mayfly/standard.proto"
    COMMENT "${arg_COMMENT}"
    VERBATIM)
endfunction()
