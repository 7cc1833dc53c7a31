mayfly_add_module(store PACKAGE Hosting
  SOURCES accept_loss.cpp adoption.cpp backup.cpp batch.cpp batch_writer.cpp change_tracker.cpp commit_guard.cpp
    exclusive_store.cpp export.cpp finer_values.cpp import.cpp last_commit.cpp open_tables.cpp orphans.cpp
    postgres_store.cpp server_store.cpp sqlite_database.cpp store_file.cpp
    store_path.cpp store_tables.cpp temporary_file.cpp unknown_fields.cpp whole_file.cpp
  PLATFORM_SOURCES store_lock
  EXPORTS checksum.h exclusive_store.h open_tables.h postgres_store.h postgres_url.h server_store.h store_error.h store_path.h
    store_tables.h store_tools.h whole_file.h
  PUBLIC server
  PRIVATE json platform room)
target_link_libraries(mayfly_store PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
if(MAYFLY_WITH_POSTGRESQL)
  target_sources(mayfly_store PRIVATE postgres_database.cpp postgres_url.cpp)
  target_link_libraries(mayfly_store PRIVATE PostgreSQL::PostgreSQL)
else()
  target_sources(mayfly_store PRIVATE postgres_absent.cpp)
endif()
