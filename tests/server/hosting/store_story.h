#pragma once

#include <optional>

#include "mayfly/store.h"
#include "store/server_store.h"
#include "store/store_file.h"
#include "support/misuse.h"
#include "support/scratch_folder.h"
#include "support/story.h"
#include "support/test_store.h"

namespace mayfly {

using test::break_commits;
using test::mend_commits;
using test::store_location;

/// A server with the test store, which can be restarted.
class StoreStory : public ::testing::Test {
 protected:
  using Contents = test::StoreContents;

  StoreStory() { test::erase_store(); }

  /// Returns why the store was refused, or nothing.
  std::string try_to_start(const Schema& schema = game::schema(), StoreOptions options = {}) {
    rig.emplace(schema, ServerOptions{.authenticate = grant_what_is_asked, .resume_grace = {}, .logger = log.logger()});
    if (options.file.empty()) options.file = store_location();
    const Result<Store*> opened = open_store(server(), options);
    // On PostgreSQL a login waits for the store, and virtual time would run out first.
    if (opened && !test::is_on_postgres()) let_disk_lag();
    return opened ? "" : opened.error().message;
  }
  void start(const Schema& schema = game::schema(), StoreOptions options = {}) {
    ASSERT_EQ(try_to_start(schema, std::move(options)), "");
  }

  Server& server() { return rig->server(); }
  World& world() { return server().world(); }
  Store& store() { return *find_store(server()); }

  template <class... Components>
  EntityId spawn(Components... components) {
    const EntityId id = world().id_of(world().spawn(components...));
    rig->tick();
    return id;
  }
  template <class T>
  const T& read(EntityId id) {
    return world().get<T>(world().entity_with(id));
  }
  template <class T>
  T& write(EntityId id) {
    return world().write<T>(world().entity_with(id));
  }

  /// Waits for the disk after each tick, so that nothing depends on how fast that is.
  void settle(int ticks = 4) {
    for (int tick = 0; tick < ticks; ++tick) {
      rig->tick();
      if (Store* opened = find_store(server())) std::ignore = opened->flush();
    }
  }

  void let_disk_lag() { static_cast<detail::ServerStore&>(store()).let_disk_lag(); }
  std::unique_ptr<detail::Database> hold_commits() {
    let_disk_lag();
    return test::hold_commits();
  }

  static Contents on_disk(const std::string& location = store_location()) { return test::read_store(location); }
  static void tamper(const std::string& sql) { test::run_sql(sql); }

  test::ScratchFolder folder;
  Log log;
  std::optional<Rig> rig;
};

}  // namespace mayfly
