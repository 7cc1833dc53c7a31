mayfly_add_module(routing
  SOURCES event_log.cpp router.cpp
  EXPORTS event_log.h router.h
  PUBLIC access options)
