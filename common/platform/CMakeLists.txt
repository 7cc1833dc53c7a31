mayfly_add_module(platform
  PLATFORM_SOURCES detached_thread
  EXPORTS detached_thread.h
  PUBLIC base)
target_link_libraries(mayfly_platform PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
