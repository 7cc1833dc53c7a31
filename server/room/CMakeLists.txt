mayfly_add_module(room
  SOURCES inspectors.cpp room.cpp server_recorder.cpp store_replies.cpp thread_pool.cpp tick_processor.cpp
    tick_processor_clients.cpp tick_sender.cpp
  EXPORTS room.h store_replies.h tick_driver.h tick_processor.h zone.h zone_values.h
  PUBLIC frames host sessions)
mayfly_add_protobuf_classes(mayfly_room zone)
target_link_libraries(mayfly_room PRIVATE Threads::Threads)
