mayfly_add_module(testing
  SOURCES differences.cpp expected_view.cpp recorded_store.cpp rerun.cpp rerun_driver.cpp rig.cpp rig_clients.cpp
    virtual_link.cpp virtual_network.cpp write_translator.cpp
  EXPORTS rig_clients.h
  PUBLIC client server
  PRIVATE room)
