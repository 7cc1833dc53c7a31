#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "base/parse_number.h"
#include "mayfly/reactive/standard.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

/// One word of a search. Matching ignores ASCII case.
class SearchWord {
 public:
  SearchWord(std::string word, Cursor& cursor)
      : word_(std::move(word)), id_(detail::parse_number<std::uint64_t>(word_).value_or(0)), cursor_(&cursor) {
    for (const std::string& type : cursor.summaries().types) is_in_type_.push_back(is_in(type));
    for (const detail::Table& table : cursor.replica().tables()) is_in_table_.push_back(is_in(table.type().name));
  }

  [[nodiscard]] bool matches(const EntitySummaries::Entry& entry) const {
    const auto is_named = [this](detail::RowRef row) {
      const auto writer = static_cast<std::uint64_t>(cursor_->replica().info(row).writer);
      return is_in_table_[row.table] || (writer != 0 && is_in(cursor_->recording().name_of(writer)));
    };
    return entry.id == id_ || is_in_type_[entry.type] || is_in(entry.name) ||
           std::ranges::any_of(cursor_->replica().record(entry.slot).rows, is_named) ||
           is_in(cursor_->recording().name_of(entry.writer));
  }
  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  [[nodiscard]] bool is_in(std::string_view text) const {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    return !std::ranges::search(text, word_, {}, lower, lower).empty();
  }

  std::string word_;
  std::uint64_t id_;
  Cursor* cursor_;
  std::vector<bool> is_in_type_;
  std::vector<bool> is_in_table_;
};

Json summarize(Cursor& cursor, const EntitySummaries::Entry& entry) {
  return {{"id", entity_id(entry.id)},
          {"name", entry.name},
          {"type", cursor.summaries().types[entry.type]},
          {"writer", cursor.recording().name_of(entry.writer)},
          {"server", cursor.recording().name_of(entry.server)}};
}

}  // namespace

Json list_entities(Cursor& cursor, std::uint64_t client, const std::string& search, Window window) {
  constexpr std::size_t max_words = 8;
  std::vector<SearchWord> words;
  std::istringstream text(search);
  for (std::string word; words.size() < max_words && text >> word;) words.emplace_back(word, cursor);
  const detail::RecordedServer::Client* viewer = cursor.viewer(client);

  std::vector<const EntitySummaries::Entry*> found;
  for (const EntitySummaries::Entry& entry : cursor.summaries().entries) {
    const auto matches = [&entry](const SearchWord& word) { return word.matches(entry); };
    if ((viewer == nullptr || viewer->sees(entry.id)) && std::ranges::all_of(words, matches)) found.push_back(&entry);
  }
  // List an exact id match before entities whose names contain the digits.
  const auto exact = std::ranges::find(found, words.size() == 1 ? words[0].id() : 0, &EntitySummaries::Entry::id);
  if (exact != found.end()) std::rotate(found.begin(), exact, exact + 1);

  Json rows = Json::array();
  for (std::size_t index = window.first; index < found.size() && window.contains(index); ++index)
    rows.push_back(summarize(cursor, *found[index]));
  return {{"all", cursor.summaries().entries.size()}, {"total", found.size()}, {"rows", std::move(rows)}};
}

Json describe_entity(Cursor& cursor, std::uint64_t client, std::uint64_t entity) {
  const Recording& recording = cursor.recording();
  const EntitySummaries::Entry* entry = cursor.summaries().find(entity);
  Json description = entry != nullptr ? summarize(cursor, *entry) : Json{{"id", entity_id(entity)}};
  Json components = Json::array();
  std::set<std::uint32_t> added;
  for (const Item& item : cursor.items()) {
    if (item.entity != entity) continue;
    if (item.kind == Item::Kind::ComponentAdded) added.insert(item.component);
    if (item.kind == Item::Kind::EntityRemoved)
      description["removed"] = to_string(static_cast<RemovalReason>(item.code));
    if (item.kind != Item::Kind::ComponentRemoved) continue;
    const detail::ComponentType& type = *recording.model().find_component(item.component);
    Json component{{"type", type.name}, {"change", "removed"}};
    add_value(component, "value", recording.codec().write(type, item.bytes));
    components.push_back(std::move(component));
  }

  detail::Replica& replica = cursor.replica();
  std::vector<detail::RowRef> rows =
      entry != nullptr ? replica.record(entry->slot).rows.to_vector() : std::vector<detail::RowRef>{};
  // List Access, Interest and similar components last, since they are long and rarely of interest.
  std::ranges::sort(rows, {}, [&replica](detail::RowRef row) {
    const std::uint32_t id = replica.type(row).id;
    return std::pair(id > component_id<Metadata> && id < detail::first_game_component_id, id);
  });
  const detail::RecordedServer::Client* viewer = cursor.viewer(client);
  for (const detail::RowRef row : rows) {
    const detail::ComponentType& type = replica.type(row);
    Json component{{"type", type.name},
                   {"writer", recording.name_of(static_cast<std::uint64_t>(replica.info(row).writer))},
                   {"unseen", viewer != nullptr && !viewer->has(entity, type.id)}};
    if (added.contains(type.id)) component["change"] = "added";
    cursor.describe(row, component);
    components.push_back(std::move(component));
  }
  description["components"] = std::move(components);
  return description;
}

}  // namespace mayfly::tool
