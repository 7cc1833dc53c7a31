# Programs compile schemas with no include path, so the files that every schema may import are built in.
set(cases "")
macro(build_in root name)
  file(READ "${root}/${name}" text)
  string(APPEND cases "  if (name == \"${name}\") return R\"builtin(${text})builtin\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${name}")
endmacro()
foreach(stem options standard)
  build_in("${MAYFLY_PROTO_DIR}" mayfly/${stem}.proto)
endforeach()
foreach(stem any api descriptor duration empty field_mask source_context struct timestamp type wrappers)
  build_in("${Protobuf_INCLUDE_DIR}" google/protobuf/${stem}.proto)
endforeach()
configure_file(builtin_protos.cpp.in builtin_protos.cpp @ONLY)

# Only Mayfly's own programs link it, so it is not installed.
add_library(mayfly_dynamic STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/builtin_protos.cpp"
  json.cpp
  json_mapping.cpp
  json_reader.cpp
  json_scalars.cpp
  json_text.cpp
  json_writer.cpp
  read_file.cpp
  schema_files.cpp
  tick_printer.cpp
  type_names.cpp
  world_file.cpp)
mayfly_configure_target(mayfly_dynamic)
target_include_directories(mayfly_dynamic PUBLIC "${Mayfly_SOURCE_DIR}/common/src")
target_link_libraries(mayfly_dynamic PUBLIC mayfly::common mayfly::wire PRIVATE nlohmann_json::nlohmann_json)
