# The C++ types of standard.proto, and of Protobuf's well-known types.
set(output "${CMAKE_CURRENT_BINARY_DIR}/builtin_types")
set(inputs mayfly/standard.proto)
set(generated "${output}/builtin_types.cc" "${output}/mayfly/standard.mayfly.h")
foreach(name any api duration empty field_mask source_context struct timestamp type wrappers)
  list(APPEND inputs google/protobuf/${name}.proto)
  list(APPEND generated "${output}/mayfly/protobuf/${name}.mayfly.h")
endforeach()
set(MAYFLY_BUILTIN_PROTOS "${inputs}" CACHE INTERNAL "The files whose types the library has")
_mayfly_run_plugin(DIRECTORY "${output}" INPUTS ${inputs} OPTIONS builtin OUTPUTS ${generated}
  COMMENT "Generating Mayfly's built-in types")

mayfly_add_module(standard SOURCES ${generated} PUBLIC schema)
set_target_properties(mayfly_standard PROPERTIES UNITY_BUILD OFF)
mayfly_publish_headers(mayfly_standard "${output}")
install(FILES "${MAYFLY_PROTO_DIR}/mayfly/options.proto" "${MAYFLY_PROTO_DIR}/mayfly/standard.proto"
  DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/mayfly")
