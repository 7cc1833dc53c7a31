#include "entity_summaries.h"

#include <algorithm>
#include <map>

#include "mayfly/reactive/standard.h"
#include "schema/message_type.h"
#include "schema/wire.h"

namespace mayfly::tool {
namespace {

/// Reads the singular string field with a given name, in any component that has one.
class TextField {
 public:
  TextField(const detail::SchemaModel& model, std::string_view name) : blobs_(model.components().size()) {
    for (const detail::ComponentType& type : model.components()) {
      for (std::size_t index = 0; index < type.blobs.size(); ++index) {
        const detail::FieldType& field = *type.blobs[index].parent->find(type.blobs[index].numbers.front());
        const bool is_text = field.type == detail::ValueType::String && field.shape == detail::Shape::Plain;
        if (is_text && field.name == name && type.blobs[index].parent_path.empty()) blobs_[type.index] = index;
      }
    }
  }

  /// Empty if the row has no such field.
  [[nodiscard]] std::string_view of(const detail::Replica& replica, detail::RowRef row) const {
    std::string_view text;
    if (!blobs_[row.table]) return text;
    detail::each_field(replica.view(row).blobs[*blobs_[row.table]], [&text](const detail::WireField& field) {
      text = field.payload;
      return true;
    });
    return text;
  }

 private:
  /// The field's blob index, by table.
  std::vector<std::optional<std::size_t>> blobs_;
};

std::string join_names(const detail::SchemaModel& model, const std::vector<std::uint32_t>& tables) {
  std::string names;
  for (const std::uint32_t table : tables) {
    const std::string& name = model.components()[table].name;
    names += (names.empty() ? "" : " ") + name.substr(name.rfind('.') + 1);
  }
  return names.empty() ? "Entity" : names;
}

/// Assigns an index to each entity type.
class TypeIndex {
 public:
  TypeIndex(const detail::SchemaModel& model, std::vector<std::string>& names) : model_(model), names_(names) {}

  std::uint32_t by_name(std::string_view name) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
    return by_name_[names_.emplace_back(name)] = static_cast<std::uint32_t>(by_name_.size());
  }

  std::uint32_t by_tables(const std::vector<std::uint32_t>& tables) {
    const auto [entry, is_new] = by_tables_.try_emplace(tables);
    if (is_new) entry->second = by_name(join_names(model_, tables));
    return entry->second;
  }

 private:
  const detail::SchemaModel& model_;
  std::vector<std::string>& names_;
  std::map<std::string, std::uint32_t, std::less<>> by_name_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> by_tables_;
};

void note_writer(EntitySummaries::Entry& entry, detail::PeerId writer) {
  std::uint64_t& first = detail::is_other_server(writer) ? entry.server : entry.writer;
  if (first == 0) first = static_cast<std::uint64_t>(writer);
}

}  // namespace

EntitySummaries::EntitySummaries(detail::Replica& replica) {
  const TextField name_field(replica.model(), "name");
  const TextField type_field(replica.model(), "type");
  TypeIndex book(replica.model(), types);
  std::vector<detail::RowRef> rows;
  std::vector<std::uint32_t> game_tables;
  entries.reserve(replica.entities().size());
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    if (replica.record(slot).id == 0) continue;
    Entry& entry = entries.emplace_back(Entry{replica.record(slot).id, slot});
    std::string_view type;
    game_tables.clear();
    // Sort by component id, so that Position and Metadata come first.
    rows.assign(replica.record(slot).rows.begin(), replica.record(slot).rows.end());
    std::ranges::sort(rows);
    for (const detail::RowRef row : rows) {
      const std::uint32_t component = replica.type(row).id;
      // The schema comes from the file, so this id may not be the real Position.
      if (component == component_id<Position> && replica.type(row).columns.size() == 3)
        entry.position_place = row.place;
      if (component == component_id<Metadata>) type = type_field.of(replica, row);
      if (component >= detail::first_game_component_id) game_tables.push_back(row.table);
      if (entry.name.empty()) entry.name = name_field.of(replica, row);
      note_writer(entry, replica.info(row).writer);
    }
    if (entry.writer == 0) entry.writer = entry.server;
    entry.type = type.empty() ? book.by_tables(game_tables) : book.by_name(type);
  }
  std::ranges::sort(entries, {}, &Entry::id);
}

const EntitySummaries::Entry* EntitySummaries::find(std::uint64_t entity) const {
  const auto found = std::ranges::lower_bound(entries, entity, {}, &Entry::id);
  return found != entries.end() && found->id == entity ? &*found : nullptr;
}

}  // namespace mayfly::tool
