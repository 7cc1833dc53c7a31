mayfly_add_module(platform
  PLATFORM_SOURCES detached_thread process signals
  EXPORTS detached_thread.h process.h signals.h
  PUBLIC base)
target_link_libraries(mayfly_platform PRIVATE Threads::Threads ${CMAKE_DL_LIBS} "$<$<PLATFORM_ID:Windows>:shell32;winmm>")
