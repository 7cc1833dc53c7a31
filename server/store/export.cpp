#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/fmt/fmt.h>

#include "adoption.h"
#include "json/json_codec.h"
#include "schema/canonical.h"
#include "store_error.h"
#include "store_tools.h"
#include "unknown_fields.h"

namespace mayfly::detail {
namespace {

Json in_hex(const std::string& bytes) { return Json::string(fmt::format("{:sn}", spdlog::to_hex(bytes))); }

Json describe_store(const StoreFile::Summary& summary, const std::vector<StoreFile::Origin>& origins,
                    const StoreFile::Scenery& scenery) {
  Json schemas = Json::list();
  for (const StoreFile::Origin& origin : origins) {
    Json components = Json::list();
    for (const std::uint32_t id : origin.components) components.items.push_back(Json::number(id));
    schemas.items.push_back(
        Json::object().add("components", std::move(components)).add("descriptors", in_hex(origin.descriptors)));
  }
  Json store = Json::object()
                   .add("format", Json::number(store_format))
                   .add("data_version", Json::number(summary.data_version))
                   .add("last_id", Json::number(summary.last_id))
                   .add("tick", Json::number(summary.tick))
                   .add("schemas", std::move(schemas));
  Json ids = Json::object();
  for (const auto& [name, entity] : scenery) ids.add(std::to_string(name), Json::number(entity));
  if (!scenery.empty()) store.add("scenery", std::move(ids));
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
  Json components = Json::object();
  Json raw = Json::object();
  for (const auto& [id, bytes] : entity.values.components) {
    const ComponentType* type = codec.model().find_component(id);
    Result<Json> value = type != nullptr ? codec.write(*type, bytes) : Error{};
    if (as_world && type != nullptr && !value) {
      throw StoreError(ErrorCode::Malformed,
                       "entity " + std::to_string(entity.id) + ": " + type->name + ": " + value.error().message);
    }
    const bool is_shown = value && (as_world || reads_back(codec, *type, *value, bytes));
    if (is_shown) components.add(type->name, std::move(*value));
    if (!as_world && (!is_shown || has_unknown_fields(*type->message, bytes)))
      raw.add(std::to_string(id), in_hex(bytes));
  }
  Json line = Json::object().add("id", Json::number(entity.id));
  if (!entity.is_loaded) line.add("unloaded", Json::boolean(true));
  line.add("components", std::move(components));
  if (!raw.items.empty()) line.add("raw", std::move(raw));
  return line;
}

}  // namespace

void export_store(const std::string& store, bool as_world, std::ostream& out) {
  StoreFile file(store, StoreFile::Role::Reader);
  file.transact([&] {
    file.check_structure();
    const std::vector<StoreFile::Origin> origins = file.origins();
    if (origins.empty()) throw StoreError(ErrorCode::Malformed, "the store " + file.name() + " has never been used");
    const JsonCodec codec(model_of(origins.back(), file));
    const StoreFile::Summary summary = file.summary();
    out << R"({"entities": [)";
    const char* separator = "\n  ";
    file.each_entity([&](const StoredEntity& entity) {
      if (out && (entity.is_loaded || !as_world))
        out << std::exchange(separator, ",\n  ") << to_text(describe_stored(codec, entity, as_world));
    });
    out << (as_world ? "\n]}\n"
                     : "\n],\n\"store\": " + to_text(describe_store(summary, origins, file.scenery())) + "}\n");
  });
}

}  // namespace mayfly::detail
