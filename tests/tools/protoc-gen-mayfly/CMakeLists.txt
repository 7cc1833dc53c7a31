mayfly_add_schema(test_generated_schema FILES protos/awkward.proto protos/moved.proto protos/twice.proto)
mayfly_configure_target(test_generated_schema)
mayfly_skip_optimisation(test_generated_schema)

# What a game does to have protoc's own classes too.
set(classes_dir "${CMAKE_CURRENT_BINARY_DIR}/protoc_classes")
file(MAKE_DIRECTORY "${classes_dir}")
set(protos "${MAYFLY_PROTO_DIR}/mayfly/options.proto" "${MAYFLY_PROTO_DIR}/mayfly/standard.proto"
  "${CMAKE_CURRENT_SOURCE_DIR}/protos/moved.proto" "${CMAKE_CURRENT_SOURCE_DIR}/protos/twice.proto")
set(classes mayfly/options mayfly/standard moved twice)
list(TRANSFORM classes PREPEND "${classes_dir}/")
list(TRANSFORM classes APPEND .pb.h OUTPUT_VARIABLE class_headers)
list(TRANSFORM classes APPEND .pb.cc OUTPUT_VARIABLE class_sources)
_mayfly_protoc_command(protoc)
add_custom_command(
  OUTPUT ${class_headers} ${class_sources}
  COMMAND ${protoc} "--proto_path=${CMAKE_CURRENT_SOURCE_DIR}/protos" "--proto_path=${MAYFLY_PROTO_DIR}"
    "--proto_path=${MAYFLY_PROTOBUF_PROTO_DIR}" "--cpp_out=${classes_dir}" ${protos}
  DEPENDS protobuf::protoc ${protos}
  VERBATIM)

mayfly_add_test(generator_test
  SOURCES generated_test.cpp protoc_classes.cpp refusal_test.cpp ${class_sources}
  LIBRARIES test_generated_schema protobuf::libprotobuf)
target_include_directories(generator_test SYSTEM PRIVATE "${classes_dir}")
set_property(SOURCE refusal_test.cpp PROPERTY COMPILE_DEFINITIONS
  PROTOC="$<TARGET_FILE:protobuf::protoc>" PLUGIN="$<TARGET_FILE:protoc-gen-mayfly>"
  MAYFLY_PROTO_DIR="${MAYFLY_PROTO_DIR}" PROTOBUF_PROTO_DIR="${MAYFLY_PROTOBUF_PROTO_DIR}"
  SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/scratch")
mayfly_configure_target(generator_test)
# A struct and a protoc class of one name can share a program, but not a source file.
set_target_properties(generator_test PROPERTIES UNITY_BUILD OFF)
