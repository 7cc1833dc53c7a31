mayfly_add_schema(mayfly_standard_schema FILES standard_schema.proto)

mayfly_add_module(dynamic NO_INSTALL
  SOURCES dynamic_component.cpp dynamic_messages.cpp dynamic_schema.cpp dynamic_struct.cpp dynamic_value.cpp
  EXPORTS dynamic_schema.h dynamic_value.h
  PUBLIC client)
target_link_libraries(mayfly_dynamic PRIVATE mayfly_standard_schema)
