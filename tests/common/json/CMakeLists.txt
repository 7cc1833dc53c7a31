mayfly_add_test(json_tests
  SOURCES json_codec_test.cpp schema_files_test.cpp world_file_test.cpp ../schema/random_input.cpp
  LIBRARIES mayfly::json test_everything_schema)
mayfly_configure_target(json_tests)
