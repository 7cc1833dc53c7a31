find_package(CLI11 REQUIRED)

mayfly_add_module(flags
  EXPORTS exit_status.h flags.h
  PUBLIC net)
target_link_libraries(mayfly_flags INTERFACE "$<BUILD_INTERFACE:CLI11::CLI11>")
