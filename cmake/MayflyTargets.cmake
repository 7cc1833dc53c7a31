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

# Adds the static library mayfly_<name>, known as mayfly::<name> both in this build and once installed.
function(mayfly_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPORT" "")
  if(NOT arg_EXPORT)
    set(arg_EXPORT MayflyTargets)
  endif()
  add_library(mayfly_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  add_library(mayfly::${name} ALIAS mayfly_${name})
  set_target_properties(mayfly_${name} PROPERTIES EXPORT_NAME ${name})
  mayfly_configure_target(mayfly_${name})
  target_include_directories(mayfly_${name} PRIVATE "${Mayfly_SOURCE_DIR}/common/src")
  mayfly_compile_in_batches(mayfly_${name})
  install(TARGETS mayfly_${name} EXPORT ${arg_EXPORT})
endfunction()

# Makes the headers under <directory> the public ones of a library.
function(mayfly_publish_headers name directory)
  target_include_directories(mayfly_${name} PUBLIC
    "$<BUILD_INTERFACE:${directory}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  install(DIRECTORY "${directory}/" TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
endfunction()

# Appends to <variable> a C++ statement for each file, which returns its text if `name` is the file's.
function(mayfly_embed_texts variable root)
  foreach(name IN LISTS ARGN)
    file(READ "${root}/${name}" text)
    string(APPEND ${variable} "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${name}")
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# Adds a program with a command line. CLI11 is slow to optimise and runs once, so MAIN is compiled without.
function(mayfly_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MAIN" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_MAIN} ${arg_SOURCES})
  mayfly_configure_target(${name})
  target_link_libraries(${name} PRIVATE CLI11::CLI11 ${arg_LIBRARIES})
  # For the flags that the programs share.
  target_include_directories(${name} PRIVATE "${Mayfly_SOURCE_DIR}/common/src")
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    set_source_files_properties(${arg_MAIN} PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endfunction()
