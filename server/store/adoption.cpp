#include "adoption.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/printable.h"
#include "finer_values.h"
#include "orphans.h"
#include "schema/compatibility.h"
#include "schema/validate.h"
#include "store_error.h"
#include "unknown_fields.h"

namespace mayfly::detail {
namespace {

/// Which components a store holds.
struct Contents {
  std::set<std::uint32_t> all;
  KeptDetail kept;
  /// Describes the first value that the model cannot decode. Empty if all can be decoded.
  std::string unreadable;
};

Contents scan_contents(StoreTables& tables, const SchemaModel& model) {
  Contents contents;
  FinerValues finer_values;
  tables.each_entity([&](const StoredEntity& entity) {
    const ComponentType* unreadable = find_unreadable(entity.values, model);
    if (unreadable != nullptr && contents.unreadable.empty()) {
      contents.unreadable = unreadable->name + " of entity " + std::to_string(entity.id) + " does not decode";
    }
    for (const auto& [id, value] : entity.values.components) contents.all.insert(id);
    if (unreadable == nullptr) contents.kept.note(entity.values, model, finer_values);
  });
  return contents;
}

void migrate_entity(StoreTables& tables, const SchemaModel& model, const StoreOptions& options, std::uint32_t from,
                    std::uint64_t id) {
  const auto refusal = [&](const std::string& cause) {
    return StoreError(ErrorCode::SchemaMismatch, "the store " + tables.name() + " was not migrated from data version " +
                                                     std::to_string(from) + ": entity " + std::to_string(id) + ": " +
                                                     cause);
  };
  StoredEntity entity = tables.find(id).value();
  const EntityTemplate before = entity.values;
  Result<> migrated;
  try {
    migrated = options.migrate(from, {entity.id_in_room()}, entity.values);
  } catch (...) {
    throw refusal(describe_exception());
  }
  if (!migrated) throw refusal(printable(migrated.error().message));
  const bool was_persistent = before.components.contains(component_id<Persistent>);
  const bool is_kept =
      entity.values.components.contains(component_id<Persistent>) || (!was_persistent && follows_parent(entity.values));
  if (const ComponentType* type = is_kept ? find_unreadable(entity.values, model) : nullptr)
    throw refusal(type->name + " does not decode");
  if (entity.values == before) return;
  tables.erase_entity(id);
  if (!is_kept) return;
  if (entity.residence == Residence::UnloadedWithParent && !follows_parent(entity.values))
    entity.residence = Residence::Unloaded;
  if (entity.residence == Residence::Unloaded && find_in<Persistent>(entity.values).value_or(Persistent{}).key.empty())
    throw refusal("it is unloaded, so it needs its key");
  tables.add(entity);
}

/// Returns whether a migration ran.
bool migrate(StoreTables& tables, const SchemaModel& model, const StoreOptions& options) {
  const StoreTables::Summary summary = tables.summary();
  if (summary.last_id == 0 || summary.data_version == options.data_version) return false;
  const bool is_newer = summary.data_version > options.data_version;
  if (is_newer || !options.migrate) {
    throw StoreError(ErrorCode::SchemaMismatch, "the store " + tables.name() + " has data version " +
                                                    std::to_string(summary.data_version) + " and this build " +
                                                    std::to_string(options.data_version) +
                                                    (is_newer ? ": use a newer build" : ", with no migration"));
  }
  std::vector<std::uint64_t> ids;
  tables.each_entity([&ids](const StoredEntity& entity) { ids.push_back(entity.id); });
  for (const std::uint64_t id : ids) migrate_entity(tables, model, options, summary.data_version, id);
  for (const std::uint64_t id : find_orphans(tables)) tables.erase_entity(id);
  return true;
}

[[noreturn]] void refuse_schema(StoreTables& tables, const std::string& conflict) {
  throw StoreError(ErrorCode::SchemaMismatch, "the schema does not match the store " + tables.name() + ": " +
                                                  printable(conflict) +
                                                  "; use another number, or migrate it and list it as retyped");
}

}  // namespace

const ComponentType* find_unreadable(const EntityTemplate& entity, const SchemaModel& model) {
  for (const auto& [id, value] : entity.components) {
    const ComponentType* type = model.find_component(id);
    if (type != nullptr && !is_valid(*type->message, value)) return type;
  }
  return nullptr;
}

void KeptDetail::note(const EntityTemplate& entity, const SchemaModel& model, FinerValues& finer_values) {
  for (const auto& [id, value] : entity.components) {
    const ComponentType* type = model.find_component(id);
    if (type == nullptr) continue;
    if (has_unknown_fields(*type->message, value)) with_unknown_fields.insert(id);
    if (!with_finer_values.contains(id) && finer_values.differs_when_rounded(*type, value))
      with_finer_values.insert(id);
  }
}

KeptDetail adopt(StoreTables& tables, const SchemaModel& model, const StoreOptions& options, bool is_in_use) {
  tables.check_structure();
  const bool is_migrated = migrate(tables, model, options);
  const Contents contents = scan_contents(tables, model);

  // An earlier schema is kept as long as it describes stored data that the current one does not.
  std::vector<StoreTables::Origin> origins = tables.origins();
  for (StoreTables::Origin& origin : origins) {
    const std::shared_ptr<const SchemaModel> earlier = model_of(origin, tables);
    std::erase_if(origin.components, [&](std::uint32_t id) {
      const ComponentType* then = earlier->find_component(id);
      const ComponentType* now = model.find_component(id);
      if ((!contents.all.contains(id) && !is_in_use) || then == nullptr) return true;
      if (now == nullptr) return false;
      const std::vector<std::string> conflicts =
          find_conflicts(*then->message, *now->message, {"in the store", "here"});
      const bool is_dealt_with = is_migrated && std::ranges::count(options.retyped, id) != 0;
      if (!conflicts.empty() && !is_dealt_with) refuse_schema(tables, conflicts.front());
      return !conflicts.empty() || (!contents.kept.with_unknown_fields.contains(id) && !is_in_use);
    });
  }
  if (!contents.unreadable.empty()) refuse_schema(tables, contents.unreadable);
  std::erase_if(origins, [&model](const StoreTables::Origin& origin) {
    return origin.components.empty() || origin.descriptors == model.descriptors();
  });
  origins.push_back(origin_of(model));
  tables.set_origins(origins);
  return contents.kept;
}

StoreTables::Origin origin_of(const SchemaModel& model) {
  StoreTables::Origin origin{model.descriptors(), {}};
  for (const ComponentType& type : model.components()) origin.components.insert(type.id);
  return origin;
}

std::shared_ptr<const SchemaModel> model_of(const StoreTables::Origin& origin, StoreTables& tables) {
  const auto model = SchemaModel::parse(origin.descriptors);
  if (!model) tables.database().refuse_damage(model.error().message);
  return *model;
}

}  // namespace mayfly::detail
