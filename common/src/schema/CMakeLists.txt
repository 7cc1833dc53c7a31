mayfly_add_library(schema
  binding.cpp
  blob_binding.cpp
  canonical.cpp
  compatibility.cpp
  decoder.cpp
  descriptor_set.cpp
  encoder.cpp
  graph.cpp
  layout.cpp
  map_patch.cpp
  message_types.cpp
  model.cpp
  options.cpp
  plain_carriers.cpp
  quantiser.cpp
  roles.cpp
  row_codec.cpp
  schema.cpp
  unknown_fields.cpp
  utf8.cpp
  validate.cpp
  wire.cpp)
target_link_libraries(mayfly_schema PUBLIC mayfly::core PRIVATE protobuf::libprotobuf)

# A fused multiply-add would let two machines round the same angle to different steps.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(mayfly_schema PRIVATE -ffp-contract=off)
endif()
