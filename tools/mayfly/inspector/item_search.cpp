#include "item_search.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "item_json.h"
#include "mayfly/core/command_status.h"
#include "value_matcher.h"

namespace mayfly::tool {
namespace {

/// A copy that is small, whatever the item's payload.
Item without_payload(Item item) {
  constexpr std::size_t max_text_bytes = 256;
  const bool has_text = item.kind < Item::Kind::CommandRequests || item.code != 0;
  item.bytes = has_text ? item.bytes.substr(0, max_text_bytes) : std::string();
  item.bytes.shrink_to_fit();
  return item;
}

}  // namespace

ItemSearch::ItemSearch(const Recording& recording, const SearchQuery& query, std::uint64_t client, std::size_t max_hits)
    : recording_(recording),
      query_(query),
      client_(recording.is_clients() ? 0 : client),
      max_hits_(max_hits),
      reader_(recording, {.client = client_, .with_events = true}) {}

bool ItemSearch::read_on() {
  constexpr std::uint64_t bytes_per_turn = std::uint64_t{32} * 1024;
  for (const std::uint64_t end = reader_.bytes_read() + bytes_per_turn; reader_.bytes_read() < end;) {
    if (!reader_.next()) {
      if (std::exchange(tick_, recording_.ticks().last) != recording_.ticks().last) list_unanswered();
      return false;
    }
    for (const DatedItem& dated : reader_.items()) take(dated);
    // The last tick counts as read only once the unanswered commands are listed.
    tick_ = std::max<std::uint64_t>(reader_.tick(), 1) - 1;
  }
  return true;
}

void ItemSearch::take(const DatedItem& dated) {
  const Item& item = dated.item;
  if (item.kind == Item::Kind::AuthorityChanges || (item.is_command() && client_ != 0 && item.peer != client_)) return;
  if (item.kind == Item::Kind::CommandResponses) return take_response(dated);
  if (item.kind == Item::Kind::CommandRequests) {
    pending_.try_emplace(Exchange::key_of(item),
                         PendingCommand{without_payload(item), Exchange(dated), match(item, std::nullopt)});
    return;
  }
  auto& [tick, count] = ordinals_.at(static_cast<std::size_t>(item.kind));
  if (std::exchange(tick, dated.tick) != dated.tick) count = 0;
  const std::size_t ordinal = count++;
  if (match(item, std::nullopt) == query_.all()) add_hit({without_payload(item), std::nullopt, dated.tick, ordinal});
}

void ItemSearch::take_response(const DatedItem& dated) {
  const auto node = pending_.extract(Exchange::key_of(dated.item));
  if (node.empty()) return;
  PendingCommand& command = node.mapped();
  command.exchange.answer(dated);
  if ((command.matched | match_outcome(command.exchange) | match(dated.item, command.exchange)) == query_.all())
    add_hit({without_payload(dated.item), command.exchange, dated.tick, 0});
}

void ItemSearch::list_unanswered() {
  groups_.at(static_cast<std::size_t>(Item::Kind::CommandRequests)) = {};
  for (const auto& [key, command] : pending_) {
    if ((command.matched | match_outcome(command.exchange)) == query_.all())
      add_hit({command.request, command.exchange, command.exchange.asked_tick, 0});
  }
}

SearchQuery::Mask ItemSearch::match(const Item& item, const std::optional<Exchange>& exchange) const {
  SearchQuery::Mask matched = query_.match_id(item.entity);
  const detail::Json row = describe_item(recording_, item, exchange);
  for (const std::string_view key : {"kind", "peer", "type", "text", "status"}) {
    if (const detail::Json* text = detail::find_member(row, key))
      matched |= query_.match_text(detail::scalar_text(*text));
  }
  if (const detail::Json* value = detail::find_member(row, "value"); value != nullptr && matched != query_.all())
    matched |= match_value(query_, *payload_type(recording_, item, exchange), *value);
  return matched;
}

SearchQuery::Mask ItemSearch::match_outcome(const Exchange& exchange) const {
  const bool has_failed =
      exchange.is_answered() && exchange.status != static_cast<std::uint32_t>(CommandStatus::Success);
  const std::string status = fold_case(exchange.is_answered() ? status_name(exchange.status) : "none");
  const std::optional<double> latency = exchange.milliseconds();
  unsigned matched = 0;
  for (std::size_t index = 0; index < query_.terms().size(); ++index) {
    const SearchQuery::Term& term = query_.terms()[index];
    const auto bit = static_cast<SearchQuery::Mask>(1U << index);
    if (term.field == "latency" && latency) matched |= query_.match_number({*latency}, bit);
    if (term.field != "status" || term.relation > SearchQuery::Relation::Unequal) continue;
    const bool is_named = term.text == status || (term.text == "failed" && has_failed);
    if (is_named == (term.relation == SearchQuery::Relation::Equal)) matched |= bit;
  }
  return static_cast<SearchQuery::Mask>(matched);
}

void ItemSearch::add_hit(Hit hit) {
  Group& group = groups_.at(static_cast<std::size_t>(hit.item.kind));
  if (group.count++ < max_hits_) group.hits.push_back(std::move(hit));
}

}  // namespace mayfly::tool
