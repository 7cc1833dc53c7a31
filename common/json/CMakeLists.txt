# Embed the files that any schema may import, so that programs can compile schemas without an include path.
set(cases "")
mayfly_embed_texts(cases "${MAYFLY_PROTO_DIR}" mayfly/options.proto mayfly/standard.proto)
foreach(stem any api descriptor duration empty field_mask source_context struct timestamp type wrappers)
  mayfly_embed_texts(cases "${MAYFLY_PROTOBUF_PROTO_DIR}" google/protobuf/${stem}.proto)
endforeach()
configure_file(builtin_protos.cpp.in builtin_protos.cpp @ONLY)

mayfly_add_module(json
  SOURCES json.cpp json_document.cpp json_mapping.cpp json_reader.cpp json_scalars.cpp json_writer.cpp read_file.cpp
    schema_files.cpp type_names.cpp world_file.cpp
  EXPORTS json.h json_codec.h json_document.h read_file.h schema_files.h type_names.h world_file.h
  PUBLIC schema
  PRIVATE standard)
target_sources(mayfly_json PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/builtin_protos.cpp")
target_include_directories(mayfly_json PRIVATE .)
target_link_libraries(mayfly_json PUBLIC protobuf::libprotobuf "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")
