# Finds Protobuf, both in Mayfly's build and once it is installed. From version 22 on it needs Abseil, which only its
# own config file brings in; Debian 12's has no such file.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
get_target_property(_mayfly_protobuf_includes protobuf::libprotobuf INTERFACE_INCLUDE_DIRECTORIES)
find_path(MAYFLY_PROTOBUF_PROTO_DIR google/protobuf/descriptor.proto HINTS ${_mayfly_protobuf_includes} REQUIRED)
