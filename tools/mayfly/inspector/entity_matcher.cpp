#include "entity_matcher.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "schema/row_codec.h"
#include "value_matcher.h"

namespace mayfly::tool {
namespace {

/// The folded path of a column that JSON prints as a number of its own. Empty for any other.
std::string path_of_number(const detail::ComponentType& type, const detail::Column& column) {
  if (column.type == detail::ValueType::Bool || column.type == detail::ValueType::Enum) return {};
  std::string path = type.name;
  const detail::MessageType* message = type.message;
  for (const std::uint32_t number : column.path) {
    if (message->name.starts_with("google.protobuf.")) return {};
    const detail::FieldType& field = *message->find(number);
    path += '.' + field.name;
    message = field.message;
  }
  return fold_case(path);
}

ExactNumber number_in(const detail::Column& column, std::int64_t value) {
  using enum detail::ValueType;
  const std::int64_t scalar = detail::from_column(column, value);
  if (column.type == Float) return {std::bit_cast<float>(static_cast<std::uint32_t>(scalar))};
  if (column.type == Double) return {std::bit_cast<double>(scalar)};
  if (column.type == UInt64 || column.type == Fixed64) return ExactNumber::of(static_cast<std::uint64_t>(scalar));
  return ExactNumber::of(scalar);
}

}  // namespace

EntityMatcher::EntityMatcher(const Recording& recording, const SearchQuery& query)
    : recording_(recording), query_(query) {
  for (const detail::ComponentType& type : recording.model().components()) plans_.push_back(plan(type));
}

bool EntityMatcher::matches(const detail::Replica& shown, detail::Replica& world, std::uint64_t entity) {
  Mask matched = match_names(shown, world, entity);
  for (const detail::RowRef row : shown.rows_of(entity)) {
    matched |= match_numbers(shown, row);
    if (matched != query_.all()) matched |= match_others(shown, row);
  }
  return matched == query_.all();
}

auto EntityMatcher::match_names(const detail::Replica& shown, detail::Replica& world, std::uint64_t entity) -> Mask {
  Mask matched = query_.match_id(entity);
  bool has_other_writer = false;
  for (const detail::RowRef row : shown.rows_of(entity)) {
    matched |= plans_[row.table].name;
    const std::optional<detail::RowRef> own = &shown == &world ? row : world.find(entity, shown.type(row).id);
    const detail::PeerId writer = own ? world.info(*own).writer : detail::PeerId::Server;
    if (writer == detail::PeerId::Server) continue;
    has_other_writer = true;
    matched |= match_peer(static_cast<std::uint64_t>(writer));
  }
  if (!has_other_writer) matched |= match_peer(0);
  return matched;
}

auto EntityMatcher::match_numbers(const detail::Replica& replica, detail::RowRef row) const -> Mask {
  Mask matched = 0;
  for (const auto& [index, terms] : plans_[row.table].compared) {
    const detail::Column& column = replica.type(row).columns[index];
    matched |= query_.match_number(number_in(column, replica.view(row).columns[index]), terms,
                                   column.type == detail::ValueType::Float);
  }
  return matched;
}

auto EntityMatcher::match_others(const detail::Replica& replica, detail::RowRef row) -> Mask {
  constexpr std::size_t max_known_bytes = std::size_t{16} << 20U;
  constexpr std::size_t bytes_per_entry = 64;
  TablePlan& plan = plans_[row.table];
  if (!plan.has_others) return 0;
  const detail::RowView values = replica.view(row);
  std::string key;
  for (const std::uint32_t column : plan.other_columns) key += std::to_string(values.columns[column]) + ' ';
  for (const std::string& blob : values.blobs) key.append(std::to_string(blob.size())).append(" ").append(blob);
  if (const auto found = plan.known.find(key); found != plan.known.end()) return found->second;

  const detail::ComponentType& type = replica.type(row);
  const Result<detail::Json> value = recording_.codec().write(type, encode_row(type, values));
  const Mask matched = value ? match_value(query_, *type.message, *value, plan.number_paths) : Mask{0};
  if (known_bytes_ < max_known_bytes) {
    known_bytes_ += key.size() + bytes_per_entry;
    plan.known.emplace(std::move(key), matched);
  }
  return matched;
}

bool EntityMatcher::looks_at(std::uint32_t table) const {
  return plans_[table].has_others || !plans_[table].compared.empty();
}

bool EntityMatcher::changes_others(std::uint32_t table, detail::Leaves leaves) const {
  return !leaves.blobs.empty() ||
         std::ranges::find_first_of(leaves.columns, plans_[table].other_columns) != leaves.columns.end();
}

auto EntityMatcher::plan(const detail::ComponentType& type) const -> TablePlan {
  TablePlan plan;
  plan.name = query_.match_text(type.name);
  for (std::uint32_t index = 0; index < type.columns.size(); ++index) {
    std::string path = path_of_number(type, type.columns[index]);
    if (path.empty()) {
      plan.other_columns.push_back(index);
      continue;
    }
    if (const Mask terms = query_.terms_for(path) & query_.numeric_terms(); terms != 0)
      plan.compared.emplace_back(index, terms);
    plan.number_paths.insert(std::move(path));
  }
  plan.has_others = !plan.other_columns.empty() || !type.blobs.empty();
  return plan;
}

auto EntityMatcher::match_peer(std::uint64_t peer) -> Mask {
  const auto [entry, is_new] = peers_.try_emplace(peer);
  if (is_new) entry->second = query_.match_text(recording_.name_of(peer));
  return entry->second;
}

}  // namespace mayfly::tool
