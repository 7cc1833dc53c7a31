mayfly_add_module(capture
  SOURCES capture_file.cpp capture_path.cpp capture_reader.cpp capture_writer.cpp capture_writer_thread.cpp
    client_playback.cpp container.cpp difference.cpp indexer.cpp past_values.cpp playback.cpp recorded.cpp
    recorded_client.cpp recorded_server.cpp recorded_view.cpp recorder.cpp records.cpp server_comparer.cpp
    tick_comparer.cpp value_comparer.cpp view_encoder.cpp format_1/convert.cpp
  EXPORTS capture_error.h capture_path.h capture_reader.h capture_writer.h chunk_feed.h client_playback.h playback.h
    recorded_client.h recorded_server.h recorder.h records.h schema_check.h tick_comparer.h view_encoder.h
  PUBLIC protocol)
mayfly_add_protobuf_classes(mayfly_capture capture)
target_link_libraries(mayfly_capture PUBLIC spdlog::spdlog PRIVATE Threads::Threads
  $<IF:$<TARGET_EXISTS:zstd::libzstd_shared>,zstd::libzstd_shared,zstd::libzstd_static>)
