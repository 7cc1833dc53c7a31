mayfly_add_module(testing
  SOURCES differences.cpp expected_view.cpp recorded_store.cpp rerun.cpp rerun_driver.cpp rig.cpp virtual_link.cpp virtual_network.cpp
    write_translator.cpp
  PUBLIC client server
  PRIVATE room)
