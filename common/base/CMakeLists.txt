mayfly_add_module(base
  SOURCES connection.cpp names.cpp printable.cpp usage_error.cpp
  PLATFORM_SOURCES files
  EXPORTS byte_order_mark.h byte_queue.h datagram_queue.h error_exception.h files.h flat_map.h id_map.h
    letter_case.h link.h median.h once.h parse_number.h paths.h printable.h random_id.h registration.h then.h
    time_stamp.h token_bucket.h unrolled.h zigzag.h)
configure_file(include/mayfly/version.h.in include/mayfly/version.h @ONLY)
mayfly_publish_headers(mayfly_base "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(mayfly_base PUBLIC tl::expected "$<BUILD_INTERFACE:tsl::robin_map>" fmt::fmt)
