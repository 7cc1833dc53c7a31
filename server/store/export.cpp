#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>

#include "adoption.h"
#include "json/json_codec.h"
#include "schema/canonical.h"
#include "store_error.h"
#include "store_tools.h"
#include "unknown_fields.h"

namespace mayfly::detail {
namespace {

std::string in_hex(const std::string& bytes) { return fmt::format("{:sn}", spdlog::to_hex(bytes)); }

Json describe_store(StoreTables& tables, const std::vector<StoreTables::Origin>& origins) {
  const StoreTables::Summary summary = tables.summary();
  Json schemas = Json::array();
  for (const StoreTables::Origin& origin : origins)
    schemas.push_back({{"components", origin.components}, {"descriptors", in_hex(origin.descriptors)}});
  Json store{{"format", tables.format()},
             {"data_version", summary.data_version},
             {"last_id", summary.last_id},
             {"tick", summary.tick},
             {"schemas", std::move(schemas)}};
  JsonMembers ids;
  for (const auto& [name, entity] : tables.scenery()) ids.emplace_back(std::to_string(name), entity);
  if (!ids.empty()) store["scenery"] = object_of(std::move(ids));
  if (!tables.is_shared()) return store;
  JsonMembers rooms;
  for (const auto& [name, type] : tables.used_rooms()) rooms.emplace_back(name, type);
  store["rooms"] = object_of(std::move(rooms));
  store["seeded_keys"] = tables.seeded_keys();
  return store;
}

/// Whether the known fields survive a round trip through JSON. A NaN's payload, for example, does not.
bool reads_back(const JsonCodec& codec, const ComponentType& type, const Json& value, std::string_view bytes) {
  std::string stored;
  std::string read;
  append_canonical(*type.message, bytes, stored);
  try {
    append_canonical(*type.message, codec.read(type, value), read);
  } catch (const JsonError&) {
    return false;
  }
  return read == stored;
}

Json describe_stored(const JsonCodec& codec, const StoredEntity& entity, bool as_world) {
  JsonMembers components;
  JsonMembers raw;
  for (const auto& [id, bytes] : entity.values.components) {
    const ComponentType* type = codec.model().find_component(id);
    Result<Json> value = type != nullptr ? codec.write(*type, bytes) : Error{};
    if (as_world && type != nullptr && !value) {
      throw StoreError(ErrorCode::Malformed,
                       "entity " + std::to_string(entity.id) + ": " + type->name + ": " + value.error().message);
    }
    const bool is_shown = value && (as_world || reads_back(codec, *type, *value, bytes));
    if (is_shown) components.emplace_back(type->name, std::move(*value));
    if (!as_world && (!is_shown || has_unknown_fields(*type->message, bytes)))
      raw.emplace_back(std::to_string(id), in_hex(bytes));
  }
  const Placement& placement = entity.placement;
  JsonMembers line{{"id", as_world ? entity.id_in_room() : entity.id}};
  if (!as_world && !placement.room.empty()) line.emplace_back("room", placement.room);
  if (!as_world && placement.local_id != 0) {
    line.emplace_back("local_id", placement.local_id);
    line.emplace_back("local_name", std::to_string(placement.local_name));
  }
  if (entity.residence == Residence::Unloaded) line.emplace_back("unloaded", true);
  if (entity.residence == Residence::UnloadedWithParent) line.emplace_back("unloaded_with_parent", true);
  line.emplace_back("components", object_of(std::move(components)));
  if (!raw.empty()) line.emplace_back("raw", object_of(std::move(raw)));
  return object_of(std::move(line));
}

}  // namespace

void export_store(const StoreLocation& store, bool as_world, std::ostream& out, const std::string& room) {
  const std::unique_ptr<StoreTables> opened = open_tables(store, /*is_reader=*/true);
  StoreTables& tables = *opened;
  tables.transact([&] {
    tables.check_structure();
    const std::vector<StoreTables::Origin> origins = tables.origins();
    if (origins.empty()) throw StoreError(ErrorCode::Malformed, "the store " + tables.name() + " has never been used");
    const JsonCodec codec(model_of(origins.back(), tables));
    if (as_world && (tables.is_shared() || !room.empty()) && !tables.used_rooms().contains(room)) {
      throw StoreError(ErrorCode::NotFound, room.empty()
                                                ? "the store has only rooms' worlds, so give --room"
                                                : "the store has no world for the room '" + printable(room) + "'");
    }
    out << R"({"entities": [)";
    const char* separator = "\n  ";
    tables.each_entity([&](const StoredEntity& entity) {
      if (out && (!as_world || (entity.is_loaded() && entity.placement.room == room)))
        out << std::exchange(separator, ",\n  ") << to_text(describe_stored(codec, entity, as_world));
    });
    out << (as_world ? "\n]}\n" : "\n],\n\"store\": " + to_text(describe_store(tables, origins)) + "}\n");
  });
}

}  // namespace mayfly::detail
