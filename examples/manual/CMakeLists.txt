mayfly_add_schema(manual_schema FILES game.proto)

# Never linked, so a source may declare a function of the reader's game and leave it undefined.
add_library(manual_examples OBJECT
  api.cpp authority.cpp capture.cpp coming_from.cpp concepts.cpp connections.cpp frame.cpp gameplay.cpp graphics.cpp
  guarantees.cpp hosting.cpp large_worlds.cpp latency.cpp parents.cpp quic.cpp readme.cpp rooms.cpp schema.cpp
  security.cpp space.cpp store.cpp testing.cpp workers.cpp)
target_link_libraries(manual_examples PRIVATE
  manual_schema mayfly::client mayfly::gameplay mayfly::hosting mayfly::room_testing mayfly::sdl mayfly::server
  mayfly::testing mayfly::worker)
mayfly_configure_target(manual_examples)
mayfly_skip_optimisation(manual_examples)
mayfly_compile_in_batches(manual_examples)

add_library(manual_c_examples OBJECT c_api.c)
target_link_libraries(manual_c_examples PRIVATE mayfly::c)
mayfly_configure_target(manual_c_examples)
