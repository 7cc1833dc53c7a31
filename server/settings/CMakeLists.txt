mayfly_add_module(settings PACKAGE Hosting
  SOURCES server_settings.cpp settings.cpp settings_table.cpp toml_values.cpp
  EXPORTS settings_table.h
  PUBLIC shared_store
  PRIVATE flags json)
mayfly_skip_optimisation(mayfly_settings)
target_link_libraries(mayfly_settings PRIVATE tomlplusplus::tomlplusplus)
