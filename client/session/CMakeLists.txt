mayfly_add_module(session
  SOURCES client_connection.cpp client_session.cpp clock_estimator.cpp handshake.cpp
  EXPORTS client_session.h room_inquiry.h session_options.h
  PUBLIC protocol)
