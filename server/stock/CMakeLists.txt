add_library(mayfly_stock STATIC stock_server.cpp)
mayfly_configure_target(mayfly_stock)
target_include_directories(mayfly_stock PUBLIC .)
target_link_libraries(mayfly_stock PUBLIC mayfly_dynamic mayfly::server PRIVATE mayfly::transport)

mayfly_add_program(mayfly-server MAIN main.cpp LIBRARIES mayfly_stock)
target_compile_definitions(mayfly-server PRIVATE MAYFLY_VERSION="${Mayfly_VERSION}")
install(TARGETS mayfly-server)
