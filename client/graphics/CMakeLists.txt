mayfly_add_module(graphics PACKAGE Gameplay
  SOURCES debug_graphs.cpp debug_marks.cpp debug_system.cpp graphics_system.cpp painter.cpp
  PUBLIC client gameplay)
