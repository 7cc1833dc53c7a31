file(GLOB page_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/page" CONFIGURE_DEPENDS page/*)
set(cases "")
mayfly_embed_texts(cases "${CMAKE_CURRENT_SOURCE_DIR}/page" ${page_files})
configure_file(page_files.cpp.in page_files.cpp @ONLY)

mayfly_add_module(inspector NO_INSTALL
  SOURCES bandwidth.cpp cursor.cpp entity_summaries.cpp entity_views.cpp feed_view.cpp field_history.cpp inspect.cpp
    inspection.cpp item.cpp live_capture.cpp map_view.cpp page_server.cpp recording.cpp recording_index.cpp
    request_log.cpp timeline_markers.cpp
  EXPORTS inspect.h
  PUBLIC connector
  PRIVATE captures flags http interest)
target_sources(mayfly_inspector PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp")
target_include_directories(mayfly_inspector PRIVATE .)
# Keep out of the unity build, so that a change to the page recompiles only this file.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(mayfly_inspector PRIVATE httplib::httplib)
