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

# Adds the static library mayfly_<name>, known as mayfly::<name> both in this build and once installed.
function(mayfly_add_library name)
  add_library(mayfly_${name} STATIC ${ARGN})
  add_library(mayfly::${name} ALIAS mayfly_${name})
  set_target_properties(mayfly_${name} PROPERTIES EXPORT_NAME ${name})
  mayfly_configure_target(mayfly_${name})
  target_include_directories(mayfly_${name} PRIVATE "${Mayfly_SOURCE_DIR}/common/src")
  mayfly_compile_in_batches(mayfly_${name})
  install(TARGETS mayfly_${name} EXPORT MayflyTargets)
endfunction()

# Makes the headers under <directory> the public ones of a library.
function(mayfly_publish_headers name directory)
  target_include_directories(mayfly_${name} PUBLIC
    "$<BUILD_INTERFACE:${directory}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  install(DIRECTORY "${directory}/" TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
endfunction()

# Adds a program with a command line. CLI11 is slow to optimise and runs once, so MAIN is compiled without.
function(mayfly_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MAIN" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_MAIN} ${arg_SOURCES})
  mayfly_configure_target(${name})
  target_link_libraries(${name} PRIVATE CLI11::CLI11 ${arg_LIBRARIES})
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    set_source_files_properties(${arg_MAIN} PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endfunction()
