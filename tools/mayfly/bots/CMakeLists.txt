mayfly_add_module(bots NO_INSTALL
  SOURCES bot.cpp bot_group.cpp bot_stats.cpp run_bots.cpp
  EXPORTS bot_options.h numbered.h
  PUBLIC connector
  PRIVATE flags json)
