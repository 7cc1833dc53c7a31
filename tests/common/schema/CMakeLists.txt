mayfly_add_schema(test_imported_schema FILES protos/shared/imported.proto IMPORT_DIRS protos)
mayfly_add_schema(test_everything_schema FILES protos/everything.proto protos/player.proto DEPENDS test_imported_schema)
foreach(schema test_imported_schema test_everything_schema)
  mayfly_configure_target(${schema})
  mayfly_skip_optimisation(${schema})
endforeach()

add_library(random_input STATIC random_input.cpp)
mayfly_see_private_headers(random_input)
mayfly_skip_optimisation(random_input)
target_link_libraries(random_input PUBLIC test_everything_schema GTest::gtest protobuf::libprotobuf)

mayfly_add_test(schema_test
  SOURCES binding_test.cpp codec_test.cpp model_test.cpp row_codec_test.cpp schema_text.cpp
  LIBRARIES random_input)
target_compile_definitions(schema_test PRIVATE
  MAYFLY_PROTO_DIR="${MAYFLY_PROTO_DIR}" PROTOBUF_PROTO_DIR="${MAYFLY_PROTOBUF_PROTO_DIR}")
