# Gives one of Mayfly's own targets the language level and the warnings. Neither the warnings nor -Werror reach users.
function(mayfly_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -fno-semantic-interposition
      $<$<BOOL:${MAYFLY_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()

# Most of the time that a file takes to compile or lint goes on its headers, which a batch reads once.
function(mayfly_compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endfunction()

# For code that takes longer to optimise than it will ever run, such as what includes CLI11.
function(mayfly_skip_optimisation target)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
endfunction()

# Lets one of Mayfly's own targets include the EXPORTS of the modules that it links. A game sees only public headers.
function(mayfly_use_exports target)
  set_target_properties(${target} PROPERTIES MAYFLY_USES_EXPORTS ON)
endfunction()

# Adds a directory to the include path of <target>, and of Mayfly's own targets that link it.
function(mayfly_export_directory target scope directory)
  target_include_directories(${target} ${ARGN} ${scope}
    "$<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:MAYFLY_USES_EXPORTS>>:${directory}>>")
endfunction()

# Makes the headers under <directory> public ones of <target>: games can include them, and they are installed.
function(mayfly_publish_headers target directory)
  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} ${scope}
    "$<BUILD_INTERFACE:${directory}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  install(DIRECTORY "${directory}/" TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
endfunction()

# mayfly_add_module(<name> [PACKAGE <part> | NO_INSTALL]
#                   [SOURCES <file>...] [PLATFORM_SOURCES <stem>...]
#                   [EXPORTS <header>...] [PUBLIC <module>...] [PRIVATE <module>...])
#
# Makes the current folder the static library mayfly_<name>, also known as mayfly::<name>. Its include/ folder has the
# public headers. Modules that link it can also include its EXPORTS, as "<name>/<header>". No include path leads to its
# other headers, so the compiler enforces the layers. Its sources are compiled as one batch.
function(mayfly_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_INSTALL" "PACKAGE" "SOURCES;PLATFORM_SOURCES;EXPORTS;PUBLIC;PRIVATE")
  set(target mayfly_${name})
  list(TRANSFORM arg_PUBLIC PREPEND mayfly::)
  list(TRANSFORM arg_PRIVATE PREPEND mayfly::)
  if(arg_SOURCES OR arg_PLATFORM_SOURCES)
    add_library(${target} STATIC ${arg_SOURCES})
    mayfly_add_platform_sources(${target} ${arg_PLATFORM_SOURCES})
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    mayfly_configure_target(${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    mayfly_use_exports(${target})
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
  endif()
  add_library(mayfly::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})

  set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports")
  file(GLOB stale RELATIVE "${exports}/${name}" "${exports}/${name}/*")
  list(REMOVE_ITEM stale ${arg_EXPORTS} "")
  foreach(header IN LISTS stale)
    file(REMOVE "${exports}/${name}/${header}")
  endforeach()
  foreach(header IN LISTS arg_EXPORTS)
    file(CONFIGURE OUTPUT "${exports}/${name}/${header}" CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"\n")
  endforeach()
  if(arg_EXPORTS)
    mayfly_export_directory(${target} INTERFACE "${exports}")
  endif()

  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/include")
    mayfly_publish_headers(${target} "${CMAKE_CURRENT_SOURCE_DIR}/include")
  endif()
  if(NOT arg_NO_INSTALL)
    install(TARGETS ${target} EXPORT Mayfly${arg_PACKAGE}Targets)
  endif()
endfunction()

# Adds <stem>_windows.cpp or <stem>_posix.cpp for each stem. Each is compiled alone, since the system's macros would
# reach the rest of a batch.
function(mayfly_add_platform_sources target)
  if(WIN32)
    list(TRANSFORM ARGN APPEND _windows.cpp OUTPUT_VARIABLE sources)
  else()
    list(TRANSFORM ARGN APPEND _posix.cpp OUTPUT_VARIABLE sources)
  endif()
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Adds Protobuf's own classes for proto/mayfly/<stem>.proto to a module. Their header is a system one, so that its
# warnings are not ours.
function(mayfly_add_protobuf_classes target stem)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/protobuf")
  file(MAKE_DIRECTORY "${output}")
  _mayfly_protoc_command(protoc)
  add_custom_command(
    OUTPUT "${output}/mayfly/${stem}.pb.cc" "${output}/mayfly/${stem}.pb.h"
    COMMAND ${protoc} "--proto_path=${MAYFLY_PROTO_DIR}" "--cpp_out=${output}" mayfly/${stem}.proto
    DEPENDS protobuf::protoc "${MAYFLY_PROTO_DIR}/mayfly/${stem}.proto"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}/mayfly/${stem}.pb.cc")
  set_source_files_properties("${output}/mayfly/${stem}.pb.cc" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  mayfly_export_directory(${target} PUBLIC "${output}" SYSTEM)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()

function(mayfly_add_folders parent)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${parent}/${folder})
  endforeach()
endfunction()

# Sets <variable> to a C++ expression for the file's text, as a std::string_view. The text is an array, because MSVC
# limits the length of a string literal.
function(mayfly_embed_text variable file)
  file(READ "${file}" digits HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
  string(CONCAT expression "[] {\n    static constexpr unsigned char text[]{  // NOLINT(modernize-avoid-c-arrays)\n${bytes}};\n"
    "    return std::string_view(reinterpret_cast<const char*>(text), sizeof text);\n  }()")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  set(${variable} "${expression}" PARENT_SCOPE)
endfunction()

# Appends to <variable> a C++ statement for each file, which returns its text if `name` is the file's.
function(mayfly_embed_texts variable root)
  foreach(name IN LISTS ARGN)
    mayfly_embed_text(text "${root}/${name}")
    string(APPEND ${variable} "  if (name == \"${name}\") return ${text};\n")
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# Adds a program with a command line. CLI11 is slow to optimise and runs once, so MAIN is compiled without.
function(mayfly_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MAIN" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_MAIN} ${arg_SOURCES})
  mayfly_configure_target(${name})
  target_link_libraries(${name} PRIVATE mayfly::flags ${arg_LIBRARIES})
  mayfly_use_exports(${name})
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    set_source_files_properties(${arg_MAIN} PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endfunction()

# Adds a source that Highway compiles once for each instruction set. It does so by having the file include itself.
function(mayfly_add_vector_source target source)
  target_sources(${target} PRIVATE ${source})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE hwy::hwy)
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # There GCC aligns the stack to only 16 bytes, yet spills wider vectors as if they were aligned.
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wa,-muse-unaligned-vector-move)
  endif()
endfunction()
