add_executable(protoc-gen-mayfly
  carriers.cpp
  csharp/field_writer.cpp
  csharp/names.cpp
  csharp/type_writer.cpp
  diagnostics.cpp
  header_writer.cpp
  macro_guard.cpp
  main.cpp
  name_check.cpp
  names.cpp
  reserved_words.cpp
  schema_writer.cpp
  source_writer.cpp
  structs.cpp
  text.cpp
  typescript/module_writer.cpp
  typescript/names.cpp)
add_executable(mayfly::protoc-gen-mayfly ALIAS protoc-gen-mayfly)
mayfly_configure_target(protoc-gen-mayfly)
mayfly_use_exports(protoc-gen-mayfly)
mayfly_compile_in_batches(protoc-gen-mayfly)
target_link_libraries(protoc-gen-mayfly PRIVATE mayfly::schema protobuf::libprotoc protobuf::libprotobuf)
# All generated code waits for this program to be built, and it runs for only milliseconds.
mayfly_skip_optimisation(protoc-gen-mayfly)
install(TARGETS protoc-gen-mayfly EXPORT MayflyTargets)

