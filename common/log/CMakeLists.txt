mayfly_add_module(log
  SOURCES log_output.cpp logger.cpp
  EXPORTS log_output.h log_rate_limiter.h logger.h
  PUBLIC base
  PRIVATE platform)
target_link_libraries(mayfly_log PUBLIC spdlog::spdlog PRIVATE Threads::Threads)
