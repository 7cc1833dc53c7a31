mayfly_add_module(store PACKAGE Hosting
  SOURCES accept_loss.cpp adoption.cpp backup.cpp batch.cpp change_tracker.cpp commit_guard.cpp committer.cpp
    database.cpp export.cpp finer_values.cpp import.cpp orphans.cpp last_commit.cpp server_store.cpp store_file.cpp
    store_lock.cpp store_path.cpp temporary_file.cpp unknown_fields.cpp whole_file.cpp
  EXPORTS checksum.h server_store.h store_error.h store_path.h store_tools.h whole_file.h
  PUBLIC server
  PRIVATE json room)
set_target_properties(mayfly_store PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(mayfly_store PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
