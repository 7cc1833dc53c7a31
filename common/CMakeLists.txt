mayfly_add_library(core src/core/usage_error.cpp)
mayfly_publish_headers(core "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_core PUBLIC tl::expected)
