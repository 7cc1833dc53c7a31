#pragma once

#include <optional>

#include "mayfly/store.h"
#include "store/server_store.h"
#include "store/store_file.h"
#include "support/misuse.h"
#include "support/scratch_folder.h"
#include "support/story.h"

namespace mayfly {

/// A server with the store world.db, which can be restarted.
class StoreStory : public ::testing::Test {
 protected:
  using Contents = std::map<std::uint64_t, detail::StoredEntity>;

  /// Returns why the store was refused, or nothing.
  std::string try_to_start(const Schema& schema = game::schema(), StoreOptions options = {}) {
    rig.emplace(schema, ServerOptions{.authenticate = grant_what_is_asked, .resume_grace = {}, .logger = log.logger()});
    if (options.file.empty()) options.file = "world.db";
    const Result<Store*> opened = open_store(server(), options);
    if (opened) static_cast<detail::ServerStore*>(*opened)->let_disk_lag();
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

  /// What a crash would leave now.
  static Contents on_disk(const std::string& path = "world.db") {
    detail::StoreFile file(path, detail::StoreFile::Role::Reader);
    Contents contents;
    file.each_entity([&](detail::StoredEntity& entity) { contents[entity.id] = entity; });
    return contents;
  }
  static void tamper(const std::string& sql) { detail::Database("world.db", /*may_create=*/true).run_script(sql); }
  static void break_commits() {
    tamper("CREATE TRIGGER full BEFORE INSERT ON summary BEGIN SELECT RAISE(FAIL, 'no room'); END");
  }
  static void mend_commits() { tamper("DROP TRIGGER full"); }

  test::ScratchFolder folder;
  Log log;
  std::optional<Rig> rig;
};

}  // namespace mayfly
