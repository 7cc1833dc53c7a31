include("${Mayfly_SOURCE_DIR}/cmake/MayflyHostingDependencies.cmake")
find_package(CLI11 REQUIRED)

mayfly_add_library(settings EXPORT MayflyHostingTargets
  src/settings/server_settings.cpp
  src/settings/settings.cpp
  src/settings/settings_table.cpp
  src/settings/toml_values.cpp)
mayfly_skip_optimisation(mayfly_settings)
target_include_directories(mayfly_settings PRIVATE include src)
target_link_libraries(mayfly_settings PRIVATE mayfly::dynamic mayfly::server mayfly::transport tomlplusplus::tomlplusplus
  "$<BUILD_INTERFACE:CLI11::CLI11>")

mayfly_add_library(hosting EXPORT MayflyHostingTargets
  src/dev_mode.cpp
  src/drain.cpp
  src/hosted_run.cpp
  src/hosting.cpp
  src/http/admin_server.cpp
  src/http/agones.cpp
  src/http/http_listener.cpp
  src/json_log.cpp
  src/metrics.cpp
  src/scenery_loader.cpp
  src/seeding.cpp
  src/store/accept_loss.cpp
  src/store/adoption.cpp
  src/store/backup.cpp
  src/store/batch.cpp
  src/store/change_tracker.cpp
  src/store/commit_guard.cpp
  src/store/committer.cpp
  src/store/database.cpp
  src/store/temporary_file.cpp
  src/store/export.cpp
  src/store/finer_values.cpp
  src/store/import.cpp
  src/store/last_commit.cpp
  src/store/server_store.cpp
  src/store/store_file.cpp
  src/store/store_lock.cpp
  src/store/store_path.cpp
  src/store/unknown_fields.cpp
  src/store/whole_file.cpp)
target_include_directories(mayfly_hosting PRIVATE src ../src)
mayfly_publish_headers(hosting "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(mayfly_hosting PUBLIC mayfly::server PRIVATE mayfly::capture mayfly::dynamic mayfly::settings
  mayfly::transport mayfly::wire httplib::httplib PkgConfig::mayfly_prometheus SQLite::SQLite3 ZLIB::ZLIB)

# Two batches, so that a program with only a store links no HTTP.
set_target_properties(mayfly_hosting PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(store_sources mayfly_hosting SOURCES)
set_source_files_properties(${store_sources} PROPERTIES UNITY_GROUP program)
list(FILTER store_sources INCLUDE REGEX "/store/")
set_source_files_properties(${store_sources} PROPERTIES UNITY_GROUP store)
