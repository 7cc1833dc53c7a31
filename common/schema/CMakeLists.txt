mayfly_add_module(schema
  SOURCES binding.cpp binding_details.cpp blob_binding.cpp blob_diff.cpp canonical.cpp compatibility.cpp decoder.cpp descriptor_set.cpp encoder.cpp
    graph.cpp layout.cpp map_patch.cpp message_types.cpp model.cpp options.cpp plain_carriers.cpp quantiser.cpp
    roles.cpp rounded_floats.cpp row_codec.cpp schema.cpp sequence_diff.cpp unknown_fields.cpp utf8.cpp validate.cpp wire.cpp
  EXPORTS binding.h blob_diff.h canonical.h compatibility.h descriptor_set.h fields.h filter_lists.h graph.h map_patch.h
    message_type.h model.h options.h placement.h plain_carriers.h quantiser.h roles.h rounded_floats.h row_codec.h scalar.h scalar_layout.h
    schema_error.h utf8.h validate.h walk.h wire.h
  PUBLIC base)
target_link_libraries(mayfly_schema PRIVATE protobuf::libprotobuf "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")
mayfly_add_vector_source(mayfly_schema quantiser_vector.cpp)
# The JSON header is slow to compile, so only this file reads it.
set_source_files_properties(utf8.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# With fused multiply-add, two machines could quantise the same angle differently.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(mayfly_schema PRIVATE -ffp-contract=off)
endif()
