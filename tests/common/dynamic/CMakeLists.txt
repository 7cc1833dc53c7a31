mayfly_add_test(dynamic_test
  SOURCES json_codec_test.cpp schema_files_test.cpp world_file_test.cpp ../schema/random_input.cpp
  LIBRARIES mayfly_dynamic test_everything_schema)
mayfly_configure_target(dynamic_test)
