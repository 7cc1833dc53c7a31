file(GLOB page_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/page" CONFIGURE_DEPENDS page/*)
set(cases "")
mayfly_embed_texts(cases "${CMAKE_CURRENT_SOURCE_DIR}/page" ${page_files})
configure_file(page_files.cpp.in page_files.cpp @ONLY)

mayfly_add_module(inspector NO_INSTALL
  SOURCES api.cpp bandwidth.cpp capture_search.cpp cursor.cpp entity_matcher.cpp entity_search.cpp entity_summaries.cpp
    entity_tree.cpp entity_views.cpp exchange_finder.cpp feed_view.cpp field_history.cpp input_types.cpp inspect.cpp
    inspected_rooms.cpp inspection.cpp item.cpp item_json.cpp item_reader.cpp item_search.cpp link_history.cpp
    live_capture.cpp map_view.cpp page_server.cpp playhead.cpp recording.cpp recording_index.cpp room_list.cpp
    search_query.cpp timeline_markers.cpp value_matcher.cpp
  EXPORTS inspect.h
  PUBLIC connector
  PRIVATE captures flags http interest)
target_sources(mayfly_inspector PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp")
target_include_directories(mayfly_inspector PRIVATE .)
# Keep out of the unity build, so that a change to the page recompiles only this file.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Debian has no CMake package for utf8proc, and Windows has no pkg-config.
find_path(MAYFLY_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(MAYFLY_UTF8PROC_LIBRARY NAMES utf8proc utf8proc_static REQUIRED)
add_library(mayfly_utf8proc INTERFACE IMPORTED GLOBAL)
target_include_directories(mayfly_utf8proc INTERFACE "${MAYFLY_UTF8PROC_INCLUDE_DIR}")
target_link_libraries(mayfly_utf8proc INTERFACE "${MAYFLY_UTF8PROC_LIBRARY}")
# Without it, the header asks for a DLL's functions on Windows. With it, either kind of library links.
target_compile_definitions(mayfly_utf8proc INTERFACE UTF8PROC_STATIC)
target_link_libraries(mayfly_inspector PRIVATE httplib::httplib mayfly_utf8proc)
