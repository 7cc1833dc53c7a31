#include "entity_matcher.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "plain_text.h"
#include "schema/row_codec.h"
#include "value_matcher.h"

namespace mayfly::tool {
namespace {

/// The folded path of the field that these field numbers lead to. Empty if JSON has a special form for it.
std::string path_of(const detail::ComponentType& type, const std::vector<std::uint32_t>& numbers) {
  std::string path = type.name;
  const detail::MessageType* message = type.message;
  for (const std::uint32_t number : numbers) {
    if (message->name.starts_with("google.protobuf.")) return {};
    const detail::FieldType& field = *message->find(number);
    path += '.' + field.name;
    message = field.message;
  }
  return fold_case(path);
}

/// Empty unless JSON prints the column as a number.
std::string path_of_number(const detail::ComponentType& type, const detail::Column& column) {
  const bool is_number = column.type != detail::ValueType::Bool && column.type != detail::ValueType::Enum;
  return is_number ? path_of(type, column.path) : "";
}

/// Empty unless the blob is a plain string.
std::string path_of_text(const detail::ComponentType& type, const detail::Blob& blob) {
  if (!is_plain_text(blob)) return {};
  std::vector<std::uint32_t> numbers = blob.parent_path;
  numbers.push_back(blob.numbers.front());
  return path_of(type, numbers);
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
  Mask matched = match_json(replica, row);
  for (const auto& [index, terms] : plans_[row.table].texts)
    matched |= query_.match_text(plain_text_in(replica.view(row).blobs[index]), terms);
  return matched;
}

auto EntityMatcher::match_json(const detail::Replica& replica, detail::RowRef row) -> Mask {
  constexpr std::size_t max_known_bytes = std::size_t{16} << 20U;
  constexpr std::size_t bytes_per_entry = 64;
  TablePlan& plan = plans_[row.table];
  if (plan.other_columns.empty() && plan.other_blobs.empty()) return 0;
  const detail::RowView values = replica.view(row);
  std::string key;
  for (const std::uint32_t column : plan.other_columns) key += std::to_string(values.columns[column]) + ' ';
  for (const std::uint32_t blob : plan.other_blobs)
    key.append(std::to_string(values.blobs[blob].size())).append(" ").append(values.blobs[blob]);
  if (const auto found = plan.known.find(key); found != plan.known.end()) return found->second;

  const detail::ComponentType& type = replica.type(row);
  const Result<detail::Json> value = recording_.codec().write(type, encode_row(type, values));
  const Mask matched = value ? match_value(query_, *type.message, *value, plan.plain_paths) : Mask{0};
  if (known_bytes_ < max_known_bytes) {
    known_bytes_ += key.size() + bytes_per_entry;
    plan.known.emplace(std::move(key), matched);
  }
  return matched;
}

bool EntityMatcher::looks_at(std::uint32_t table) const {
  const TablePlan& plan = plans_[table];
  return !plan.compared.empty() || !plan.texts.empty() || !plan.other_columns.empty() || !plan.other_blobs.empty();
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
    plan.plain_paths.insert(std::move(path));
  }
  for (std::uint32_t index = 0; index < type.blobs.size(); ++index) {
    std::string path = path_of_text(type, type.blobs[index]);
    if (path.empty()) {
      plan.other_blobs.push_back(index);
      continue;
    }
    if (const Mask terms = query_.terms_for(path); terms != 0) plan.texts.emplace_back(index, terms);
    plan.plain_paths.insert(std::move(path));
  }
  return plan;
}

auto EntityMatcher::match_peer(std::uint64_t peer) -> Mask {
  const auto [entry, is_new] = peers_.try_emplace(peer);
  if (is_new) entry->second = query_.match_text(recording_.name_of(peer));
  return entry->second;
}

}  // namespace mayfly::tool
