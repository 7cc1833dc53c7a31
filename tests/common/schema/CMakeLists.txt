mayfly_add_schema(test_imported_schema FILES protos/shared/imported.proto IMPORT_DIRS protos)
mayfly_add_schema(test_everything_schema FILES protos/everything.proto protos/player.proto DEPENDS test_imported_schema)
foreach(schema test_imported_schema test_everything_schema)
  mayfly_configure_target(${schema})
  mayfly_skip_optimisation(${schema})
endforeach()

mayfly_add_test(schema_test
  SOURCES binding_test.cpp codec_test.cpp model_test.cpp random_input.cpp row_codec_test.cpp schema_text.cpp
  LIBRARIES test_everything_schema protobuf::libprotobuf)
target_compile_definitions(schema_test PRIVATE
  MAYFLY_PROTO_DIR="${MAYFLY_PROTO_DIR}" PROTOBUF_PROTO_DIR="${MAYFLY_PROTOBUF_PROTO_DIR}")
