#include <algorithm>
#include <charconv>

#include "adoption.h"
#include "json/json_document.h"
#include "json/read_file.h"
#include "json/world_file.h"
#include "orphans.h"
#include "peers/entity_store.h"
#include "protocol/room_messages.h"
#include "schema/canonical.h"
#include "schema/validate.h"
#include "store_error.h"
#include "store_tools.h"
#include "unknown_fields.h"

namespace mayfly::detail {
namespace {

/// A server allocates ids upwards from the highest explicit id, but never gets this far.
constexpr std::uint64_t highest_id = highest_chosen_id + highest_chosen_id / 2;

std::string expect_hex(const Json& value) {
  const std::string& digits = expect_string(value);
  std::string bytes;
  for (std::size_t index = 0; index < digits.size(); index += 2) {
    const char* const pair = digits.data() + index;
    std::uint8_t byte = 0;
    if (index + 1 == digits.size() || std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2)
      mismatch(value, "pairs of hexadecimal digits");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::uint64_t expect_count(const Json& object, std::string_view key, std::uint64_t most = UINT64_MAX) {
  const Json& value = expect_member(object, key);
  return scalar_text(value) == "0" ? 0 : within(key, [&] { return expect_positive(value, most); });
}

std::uint64_t expect_positive_key(const std::string& key, std::uint64_t most) {
  try {
    return expect_positive(key, most);
  } catch (const JsonError& error) {
    throw JsonError(&key, error.what());
  }
}

/// Writes an export or a world file into a store, within a transaction.
class Importer {
 public:
  Importer(StoreTables& tables, const ImportOptions& order, std::string_view text)
      : tables_(tables), order_(order), text_(text) {}

  std::size_t run() {
    // The schema comes after the entities in the file, so the first pass skips them.
    const JsonDocument outline = parse_json(text_, {"entities", [](const JsonDocument& /*entity*/) {}});
    const Json* header = find_member(outline.root, "store");
    if ((header != nullptr) == (order_.model != nullptr)) {
      throw StoreError(ErrorCode::InvalidArgument,
                       order_.source + (header != nullptr ? " is an export, and has its own schema: leave --schema out"
                                                          : " is a world file, so give its --schema"));
    }
    header != nullptr ? outline.read([&](const Json& root) { read_export(root, *header); }) : read_world_file();
    for (const std::uint64_t id : find_orphans(tables_)) make_persistent(tables_.find(id).value());
    if (tables_.is_shared() && !lists_rooms_ && summary_.last_id != 0) tables_.note_used_room("");
    tables_.set_summary(summary_);
    return count_;
  }

 private:
  void read_world_file() {
    summary_.data_version = order_.data_version;
    tables_.set_origins({origin_of(*order_.model)});
    const Result<> read = read_world(
        JsonCodec(order_.model), order_.source, text_, [this](std::uint64_t id, ComponentBytes components) -> Result<> {
          if (id > highest_chosen_id) return Error{ErrorCode::InvalidArgument, "an id must be below 2^63"};
          add({id != 0 ? id : summary_.last_id + 1, Residence::Loaded, {std::move(components)}});
          return {};
        });
    if (!read) throw StoreError(read.error());
  }

  void read_export(const Json& outline, const Json& header) {
    expect_object(outline, {"entities", "store"});
    within("entities", [&] { expect_list(expect_member(outline, "entities")); });
    const JsonCodec codec(within("store", [&] { return read_header(header); }));
    const auto read = [&](const Json& entity) { read_stored(codec, entity); };
    parse_json(text_, {"entities", [&](const JsonDocument& entity) { entity.read(read); }});
  }

  std::shared_ptr<const SchemaModel> read_header(const Json& header) {
    expect_object(header);
    if (const std::uint64_t format = expect_count(header, "format"); format == 0 || format > newest_store_format)
      mismatch(header.at("format"), "format 1, 2 or 3, since this build knows no other");
    expect_object(header, {"format", "data_version", "last_id", "tick", "schemas", "scenery", "rooms", "seeded_keys"});
    if (const Json* rooms = find_member(header, "rooms")) within("rooms", [&] { read_rooms(*rooms); });
    if (const Json* keys = find_member(header, "seeded_keys")) within("seeded_keys", [&] { read_seeded_keys(*keys); });
    if (const Json* scenery = find_member(header, "scenery")) within("scenery", [&] { read_scenery(*scenery); });
    summary_ = {expect_count(header, "last_id", highest_id), expect_count(header, "tick"),
                static_cast<std::uint32_t>(expect_count(header, "data_version", UINT32_MAX))};
    std::vector<StoreTables::Origin> origins;
    std::shared_ptr<const SchemaModel> latest;
    for (const Json& schema : expect_list(expect_member(header, "schemas"))) {
      expect_object(schema, {"components", "descriptors"});
      StoreTables::Origin& origin =
          origins.emplace_back(StoreTables::Origin{expect_hex(expect_member(schema, "descriptors")), {}});
      for (const Json& id : expect_list(expect_member(schema, "components"))) {
        origin.components.insert(static_cast<std::uint32_t>(expect_positive(id, UINT32_MAX)));
      }
      const auto model = SchemaModel::parse(origin.descriptors);
      if (!model) throw JsonError(&schema, model.error().message);
      latest = *model;
    }
    if (!latest) mismatch(header.at("schemas"), "at least one schema");
    tables_.set_origins(origins);
    return latest;
  }

  void read_scenery(const Json& ids) {
    expect_object(ids);
    StoreTables::Scenery scenery;
    for (const auto& [name, id] : members_of(ids))
      scenery[expect_positive_key(name, UINT64_MAX)] = expect_positive(id, highest_id);
    tables_.set_scenery(scenery);
  }

  static const std::string& expect_room(const Json& name) {
    if (expect_string(name).size() > max_room_text_bytes) mismatch(name, "a room's name, of at most 256 bytes");
    return expect_string(name);
  }

  void read_rooms(const Json& types) {
    lists_rooms_ = true;
    expect_object(types);
    for (const auto& [name, type] : members_of(types)) {
      if (name.size() > max_room_text_bytes) mismatch(type, "a room's name, of at most 256 bytes");
      // The world that is in no room does not make the store a shared one.
      if (name.empty()) lists_rooms_ = false;
      if (name.empty()) continue;
      tables_.make_shared();
      tables_.note_used_room(name, expect_room(type));
    }
  }

  void read_seeded_keys(const Json& keys) {
    for (const Json& key : expect_list(keys)) {
      tables_.make_shared();
      tables_.note_seeded_key(expect_string(key));
    }
  }

  Placement read_placement(const Json& value) {
    Placement placement;
    if (const Json* room = find_member(value, "room"))
      placement.room = within("room", [&] { return expect_room(*room); });
    if (find_member(value, "local_id") != nullptr) {
      placement.local_id = expect_count(value, "local_id", highest_chosen_id);
      placement.local_name = expect_count(value, "local_name");
      if (!local_ids_.emplace(placement.room, placement.local_id).second)
        throw JsonError(&value, "its room has another entity with that local_id");
    }
    if (placement.is_in_room()) tables_.make_shared();
    return placement;
  }

  void read_stored(const JsonCodec& codec, const Json& value) {
    expect_object(value,
                  {"id", "unloaded", "unloaded_with_parent", "components", "raw", "room", "local_id", "local_name"});
    StoredEntity entity{within("id", [&] { return expect_positive(expect_member(value, "id"), highest_id); })};
    if (tables_.find(entity.id)) throw JsonError(&value, "entity " + std::to_string(entity.id) + " is there twice");
    entity.placement = read_placement(value);
    if (const Json* components = find_member(value, "components"))
      entity.values.components = codec.read_components(*components);
    if (const Json* raw = find_member(value, "raw"))
      within("raw", [&] { read_raw(codec.model(), *raw, entity.values); });
    const auto has_flag = [&value](std::string_view key) {
      const Json* flag = find_member(value, key);
      if (flag != nullptr && !flag->is_boolean()) mismatch(*flag, "true or false");
      return flag != nullptr && flag->get<bool>();
    };
    if (has_flag("unloaded")) entity.residence = Residence::Unloaded;
    if (has_flag("unloaded_with_parent")) entity.residence = Residence::UnloadedWithParent;
    if (entity.residence == Residence::UnloadedWithParent && !follows_parent(entity.values))
      throw JsonError(&value, "an entity that is unloaded with its parent needs a mayfly.Parent without own_lifetime");
    if (entity.residence == Residence::Unloaded &&
        find_in<Persistent>(entity.values).value_or(Persistent{}).key.empty()) {
      throw JsonError(&value, "an unloaded entity needs a mayfly.Persistent with a key");
    }
    add(std::move(entity));
  }

  /// If a component is in both JSON and raw form, the JSON wins for the fields that the schema knows.
  static void read_raw(const SchemaModel& model, const Json& raw, EntityTemplate& entity) {
    expect_object(raw);
    for (const auto& [key, member] : members_of(raw)) {
      const auto id = static_cast<std::uint32_t>(expect_positive_key(key, UINT32_MAX));
      const std::string bytes = expect_hex(member);
      const ComponentType* type = model.find_component(id);
      if (type != nullptr && !is_valid(*type->message, bytes)) mismatch(member, "the bytes of " + type->name);
      const auto [value, is_only_raw] = entity.components.emplace(id, bytes);
      if (is_only_raw || type == nullptr) continue;
      std::string known;
      append_canonical(*type->message, value->second, known);
      value->second = keep_unknown_fields(*type->message, bytes, known);
    }
  }

  void make_persistent(StoredEntity orphan) {
    if (!orphan.is_loaded()) {
      throw StoreError(ErrorCode::Malformed, order_.source + ": entity " + std::to_string(orphan.id) +
                                                 " is unloaded with its parent, but has no Persistent ancestor");
    }
    tables_.erase_entity(orphan.id);
    orphan.values.components.try_emplace(component_id<Persistent>);
    tables_.add(orphan);
  }

  void add(StoredEntity entity) {
    if (!follows_parent(entity.values)) entity.values.components.try_emplace(component_id<Persistent>);
    tables_.add(entity);
    summary_.last_id = std::max(summary_.last_id, entity.id);
    ++count_;
  }

  StoreTables& tables_;
  const ImportOptions& order_;
  std::string_view text_;
  StoreTables::Summary summary_;
  std::size_t count_ = 0;
  bool lists_rooms_ = false;
  std::set<std::pair<std::string, std::uint64_t>> local_ids_;
};

}  // namespace

std::size_t import_store(const ImportOptions& order) {
  const Result<std::string> text = read_file(order.source);
  if (!text) throw StoreError(ErrorCode::FileFailed, text.error().message);
  const std::unique_ptr<StoreTables> opened = open_tables(order.store, /*is_reader=*/false);
  StoreTables& tables = *opened;
  std::size_t count = 0;
  try {
    tables.transact([&] {
      tables.lock(StoreTables::Lock::Summary);
      if (tables.summary().last_id != 0) {
        throw StoreError(ErrorCode::FileFailed,
                         "the store " + tables.name() + " has been used already: import into a new one");
      }
      count = Importer(tables, order, *text).run();
    });
  } catch (const JsonError& error) {
    tables.discard_if_new();
    throw StoreError(ErrorCode::Malformed, describe_error(order.source, *text, error));
  } catch (...) {
    tables.discard_if_new();
    throw;
  }
  return count;
}

}  // namespace mayfly::detail
