mayfly_add_module(captures NO_INSTALL
  SOURCES cut.cpp diff.cpp info.cpp lines.cpp opening.cpp replay_server.cpp replay_stream.cpp run.cpp state.cpp
    summary.cpp traffic.cpp
  EXPORTS commands.h traffic.h
  PUBLIC lines listener
  PRIVATE flags store terminal)
