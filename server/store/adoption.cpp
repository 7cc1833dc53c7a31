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

const ComponentType* find_unreadable(const EntityTemplate& entity, const SchemaModel& model) {
  for (const auto& [id, value] : entity.components) {
    const ComponentType* type = model.find_component(id);
    if (type != nullptr && !is_valid(*type->message, value)) return type;
  }
  return nullptr;
}

Contents scan_contents(StoreFile& file, const SchemaModel& model) {
  Contents contents;
  FinerValues finer_values;
  file.each_entity([&](const StoredEntity& entity) {
    const ComponentType* unreadable = find_unreadable(entity.values, model);
    if (unreadable != nullptr && contents.unreadable.empty()) {
      contents.unreadable = unreadable->name + " of entity " + std::to_string(entity.id) + " does not decode";
    }
    for (const auto& [id, value] : entity.values.components) {
      contents.all.insert(id);
      const ComponentType* type = unreadable == nullptr ? model.find_component(id) : nullptr;
      if (type == nullptr) continue;
      if (has_unknown_fields(*type->message, value)) contents.kept.with_unknown_fields.insert(id);
      if (!contents.kept.with_finer_values.contains(id) && finer_values.differs_when_rounded(*type, value))
        contents.kept.with_finer_values.insert(id);
    }
  });
  return contents;
}

void migrate_entity(StoreFile& file, const SchemaModel& model, const StoreOptions& options, std::uint32_t from,
                    std::uint64_t id) {
  const auto refusal = [&](const std::string& cause) {
    return StoreError(ErrorCode::SchemaMismatch, "the store " + file.name() + " was not migrated from data version " +
                                                     std::to_string(from) + ": entity " + std::to_string(id) + ": " +
                                                     cause);
  };
  StoredEntity entity = file.find(id).value();
  const EntityTemplate before = entity.values;
  Result<> migrated;
  try {
    migrated = options.migrate(from, {id}, entity.values);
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
  file.erase_entity(id);
  if (!is_kept) return;
  if (entity.residence == Residence::UnloadedWithParent && !follows_parent(entity.values))
    entity.residence = Residence::Unloaded;
  if (entity.residence == Residence::Unloaded && find_in<Persistent>(entity.values).value_or(Persistent{}).key.empty())
    throw refusal("it is unloaded, so it needs its key");
  file.add(entity);
}

/// Returns whether a migration ran.
bool migrate(StoreFile& file, const SchemaModel& model, const StoreOptions& options) {
  const StoreFile::Summary summary = file.summary();
  if (summary.last_id == 0 || summary.data_version == options.data_version) return false;
  const bool is_newer = summary.data_version > options.data_version;
  if (is_newer || !options.migrate) {
    throw StoreError(ErrorCode::SchemaMismatch, "the store " + file.name() + " has data version " +
                                                    std::to_string(summary.data_version) + " and this build " +
                                                    std::to_string(options.data_version) +
                                                    (is_newer ? ": use a newer build" : ", with no migration"));
  }
  std::vector<std::uint64_t> ids;
  file.each_entity([&ids](const StoredEntity& entity) { ids.push_back(entity.id); });
  for (const std::uint64_t id : ids) migrate_entity(file, model, options, summary.data_version, id);
  for (const std::uint64_t id : find_orphans(file)) file.erase_entity(id);
  return true;
}

[[noreturn]] void refuse_schema(const StoreFile& file, const std::string& conflict) {
  throw StoreError(ErrorCode::SchemaMismatch, "the schema does not match the store " + file.name() + ": " +
                                                  printable(conflict) +
                                                  "; use another number, or migrate it and list it as retyped");
}

}  // namespace

KeptDetail adopt(StoreFile& file, const SchemaModel& model, const StoreOptions& options) {
  file.check_structure();
  const bool is_migrated = migrate(file, model, options);
  const Contents contents = scan_contents(file, model);

  // An earlier schema is kept as long as it describes stored data that the current one does not.
  std::vector<StoreFile::Origin> origins = file.origins();
  for (StoreFile::Origin& origin : origins) {
    const std::shared_ptr<const SchemaModel> earlier = model_of(origin, file);
    std::erase_if(origin.components, [&](std::uint32_t id) {
      const ComponentType* then = earlier->find_component(id);
      const ComponentType* now = model.find_component(id);
      if (!contents.all.contains(id) || then == nullptr) return true;
      if (now == nullptr) return false;
      const std::vector<std::string> conflicts =
          find_conflicts(*then->message, *now->message, {"in the store", "here"});
      const bool is_dealt_with = is_migrated && std::ranges::count(options.retyped, id) != 0;
      if (!conflicts.empty() && !is_dealt_with) refuse_schema(file, conflicts.front());
      return !conflicts.empty() || !contents.kept.with_unknown_fields.contains(id);
    });
  }
  if (!contents.unreadable.empty()) refuse_schema(file, contents.unreadable);
  std::erase_if(origins, [&model](const StoreFile::Origin& origin) {
    return origin.components.empty() || origin.descriptors == model.descriptors();
  });
  origins.push_back(origin_of(model));
  file.set_origins(origins);
  return contents.kept;
}

StoreFile::Origin origin_of(const SchemaModel& model) {
  StoreFile::Origin origin{model.descriptors(), {}};
  for (const ComponentType& type : model.components()) origin.components.insert(type.id);
  return origin;
}

std::shared_ptr<const SchemaModel> model_of(const StoreFile::Origin& origin, StoreFile& file) {
  const auto model = SchemaModel::parse(origin.descriptors);
  if (!model) file.database().refuse_damage(model.error().message);
  return *model;
}

}  // namespace mayfly::detail
