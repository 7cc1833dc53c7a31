mayfly_add_module(lines NO_INSTALL
  SOURCES line_choice.cpp tick_printer.cpp
  EXPORTS line_choice.h line_kinds.h tick_printer.h
  PUBLIC json protocol)
