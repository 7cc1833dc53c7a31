mayfly_add_module(frames
  SOURCES client_frame_applier.cpp frame_check.cpp frame_parser.cpp validators.cpp
  EXPORTS client_frame_applier.h frame_check.h frame_parser.h validators.h
  PUBLIC host log replication)
