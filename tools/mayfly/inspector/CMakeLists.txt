file(GLOB page_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/page" CONFIGURE_DEPENDS page/*)
set(cases "")
mayfly_embed_texts(cases "${CMAKE_CURRENT_SOURCE_DIR}/page" ${page_files})
configure_file(page_files.cpp.in page_files.cpp @ONLY)

add_library(mayfly_inspector STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp"
  bandwidth.cpp
  entity_summaries.cpp
  recording_index.cpp
  cursor.cpp
  entity_views.cpp
  request_log.cpp
  feed_view.cpp
  field_history.cpp
  inspect.cpp
  inspection.cpp
  item.cpp
  timeline_markers.cpp
  live_capture.cpp
  map_view.cpp
  page_server.cpp
  recording.cpp)
mayfly_configure_target(mayfly_inspector)
mayfly_compile_in_batches(mayfly_inspector)
# So that a change to the page compiles nothing else.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(mayfly_inspector PRIVATE "${Mayfly_SOURCE_DIR}/server/hosting/src")
target_link_libraries(mayfly_inspector PUBLIC mayfly_tool PRIVATE mayfly::hosting httplib::httplib)
