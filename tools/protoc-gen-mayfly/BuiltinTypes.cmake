# Compiles the types of standard.proto and Protobuf's well-known types into <target>, and publishes their headers.
# Call it from the directory that defines <target>.
function(mayfly_generate_builtin_types target)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/builtin_types")
  set(protos "${MAYFLY_PROTO_DIR}/mayfly/options.proto" "${MAYFLY_PROTO_DIR}/mayfly/standard.proto")
  set(inputs mayfly/standard.proto)
  set(generated "${output}/builtin_types.cc" "${output}/mayfly/standard.mayfly.h")
  foreach(name any api duration empty field_mask source_context struct timestamp type wrappers)
    list(APPEND inputs google/protobuf/${name}.proto)
    list(APPEND generated "${output}/mayfly/protobuf/${name}.mayfly.h")
  endforeach()

  _mayfly_run_plugin(DIRECTORY "${output}" INPUTS ${inputs} OPTIONS builtin OUTPUTS ${generated}
    COMMENT "Generating Mayfly's built-in types")
  set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${generated})
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${output}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  install(DIRECTORY "${output}/mayfly" TYPE INCLUDE)
  install(FILES ${protos} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/mayfly")
endfunction()
