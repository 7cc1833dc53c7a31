find_package(CLI11 REQUIRED)

mayfly_add_library(worker src/worker.cpp)
mayfly_publish_headers(worker "${CMAKE_CURRENT_SOURCE_DIR}/include")
mayfly_skip_optimisation(mayfly_worker)
target_link_libraries(mayfly_worker PUBLIC mayfly::client PRIVATE mayfly::transport "$<BUILD_INTERFACE:CLI11::CLI11>")
