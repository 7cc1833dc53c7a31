mayfly_add_module(room
  SOURCES inspectors.cpp room.cpp server_recorder.cpp thread_pool.cpp tick_sender.cpp
  EXPORTS inspectors.h room.h
  PUBLIC frames host sessions)
target_link_libraries(mayfly_room PRIVATE Threads::Threads)
