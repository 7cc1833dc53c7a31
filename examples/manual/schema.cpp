#include <mayfly/common.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "game.mayfly.h"

namespace game::schema_page {

void log_health(mayfly::Entity entity, std::uint64_t tick, int health);

void log_changes(mayfly::World& world) {
  for (auto [entity, updates] : world.query<mayfly::ReceivedUpdates<Health>>()) {
    for (const mayfly::Update<Health>& update : updates)
      if (update.current.has_value()) log_health(entity, update.server_tick, *update.current);
  }
}

void erase_icons(std::size_t index, std::size_t count);
void insert_icons(std::size_t index, std::size_t count);
void draw_icons(const std::vector<std::string>& items, std::size_t index, std::size_t count);
void play_coin_sound();

void show_changes(const mayfly::Update<Inventory>& update) {
  for (const mayfly::ListEdit& edit : mayfly::list_edits(update, &Inventory::items)) {
    if (edit.kind == mayfly::ListEdit::Kind::Erase) erase_icons(edit.index, edit.count);
    if (edit.kind == mayfly::ListEdit::Kind::Insert) insert_icons(edit.index, edit.count);
    if (edit.kind != mayfly::ListEdit::Kind::Erase) draw_icons(*update.items, edit.index, edit.count);
  }
  if (mayfly::has_changed(update, &Inventory::purse, &Purse::coins)) play_coin_sound();
}

}  // namespace game::schema_page
