#include "entity_summaries.h"

#include <algorithm>

#include "mayfly/reactive/standard.h"
#include "plain_text.h"

namespace mayfly::tool {
namespace {

std::vector<std::optional<std::size_t>> find_text_field(const detail::SchemaModel& model, std::string_view name) {
  std::vector<std::optional<std::size_t>> blobs(model.components().size());
  for (const detail::ComponentType& type : model.components()) {
    for (std::size_t index = 0; index < type.blobs.size(); ++index) {
      const detail::Blob& blob = type.blobs[index];
      if (is_plain_text(blob) && blob.parent_path.empty() && blob.parent->find(blob.numbers.front())->name == name)
        blobs[type.index] = index;
    }
  }
  return blobs;
}

/// Empty if the row has no such field.
std::string_view text_of(detail::RowView row, std::optional<std::size_t> blob) {
  return blob ? plain_text_in(row.blobs[*blob]) : std::string_view();
}

std::string join_names(const detail::SchemaModel& model, const std::vector<std::uint32_t>& tables) {
  std::string names;
  for (const std::uint32_t table : tables) {
    const std::string& name = model.components()[table].name;
    names += (names.empty() ? "" : " ") + name.substr(name.rfind('.') + 1);
  }
  return names.empty() ? "Entity" : names;
}

}  // namespace

Summarizer::Summarizer(const detail::SchemaModel& model)
    : model_(model), name_field_(find_text_field(model, "name")), type_field_(find_text_field(model, "type")) {}

EntitySummary Summarizer::summarize(detail::Replica& replica, std::uint32_t slot) {
  const detail::EntityRecord& record = replica.record(slot);
  EntitySummary summary{record.id, slot};
  if (record.owner != 0) summary.server = static_cast<std::uint64_t>(detail::peer_of_server(record.owner));
  std::string_view type;
  game_tables_.clear();
  // Sort by component id, so that Position and Metadata come first.
  rows_.assign(record.rows.begin(), record.rows.end());
  std::ranges::sort(rows_);
  for (const detail::RowRef row : rows_) {
    const std::uint32_t component = replica.type(row).id;
    const detail::RowView values = replica.view(row);
    // The schema comes from the file, so these ids may not be the real Position and Parent.
    if (component == component_id<Position> && values.columns.size() == 3) summary.position_place = row.place;
    if (component == component_id<Parent> && !values.columns.empty())
      summary.parent = static_cast<std::uint64_t>(values.columns.front());
    if (component == component_id<Metadata>) type = text_of(values, type_field_[row.table]);
    if (component >= detail::first_game_component_id) game_tables_.push_back(row.table);
    if (summary.name.empty()) summary.name = text_of(values, name_field_[row.table]);
    if (const detail::PeerId writer = replica.info(row).writer; summary.writer == 0 && !detail::is_server(writer))
      summary.writer = static_cast<std::uint64_t>(writer);
  }
  if (summary.writer == 0) summary.writer = summary.server;
  summary.type = type.empty() ? type_by_tables() : type_by_name(type);
  return summary;
}

std::uint32_t Summarizer::type_by_name(std::string_view name) {
  if (const auto found = types_by_name_.find(name); found != types_by_name_.end()) return found->second;
  const auto index = static_cast<std::uint32_t>(types_.size());
  types_by_name_[types_.emplace_back(name)] = index;
  return index;
}

std::uint32_t Summarizer::type_by_tables() {
  const auto [entry, is_new] = types_by_tables_.try_emplace(game_tables_);
  if (is_new) entry->second = type_by_name(join_names(model_, game_tables_));
  return entry->second;
}

EntitySummaries::EntitySummaries(detail::Replica& replica) {
  Summarizer summarizer(replica.model());
  entries.reserve(replica.entities().size());
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    if (replica.record(slot).id != 0) entries.push_back(summarizer.summarize(replica, slot));
  }
  std::ranges::sort(entries, {}, &EntitySummary::id);
  types = summarizer.types();
}

const EntitySummary* EntitySummaries::find(std::uint64_t entity) const {
  const auto found = std::ranges::lower_bound(entries, entity, {}, &EntitySummary::id);
  return found != entries.end() && found->id == entity ? &*found : nullptr;
}

}  // namespace mayfly::tool
