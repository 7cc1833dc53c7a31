mayfly_add_module(stock NO_INSTALL
  SOURCES stock_server.cpp
  PRIVATE flags hosting json)

add_executable(mayfly-server main.cpp)
mayfly_configure_target(mayfly-server)
target_link_libraries(mayfly-server PRIVATE mayfly::flags mayfly::json mayfly::rooms mayfly::stock)
mayfly_use_exports(mayfly-server)
add_executable(mayfly::stock-server ALIAS mayfly-server)
set_target_properties(mayfly-server PROPERTIES EXPORT_NAME stock-server)
install(TARGETS mayfly-server EXPORT MayflyTargets)
