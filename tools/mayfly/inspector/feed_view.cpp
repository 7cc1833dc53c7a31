#include <nlohmann/json.hpp>
#include <utility>

#include "views.h"

namespace mayfly::tool {

using detail::Json;

Feed::Feed(Cursor& cursor, const RecordingIndex& recording_index, ExchangeFinder& exchanges)
    : cursor_(cursor), exchanges_(exchanges), out_of_band_(recording_index.out_of_band_items(cursor.tick())) {
  for (const std::vector<Item>* items : {&std::as_const(out_of_band_), &cursor.items()}) {
    for (const Item& item : *items) {
      if (!item.is_command() || concerns_client(item))
        by_kind_.at(static_cast<std::size_t>(item.kind)).push_back(&item);
    }
  }
}

Json Feed::list(const Filter& filter, Window window) {
  const auto entity_of = [this](const Item& item) {
    if (item.kind != Item::Kind::CommandResponses) return item.entity;
    const std::optional<Exchange> exchange = exchange_of(item);
    return exchange ? exchange->entity : 0;
  };
  Json counts = Json::object();
  Json rows = Json::array();
  std::size_t total = 0;
  for (std::size_t kind = 0; kind < by_kind_.size(); ++kind) {
    const bool is_hidden = filter.hidden_kinds.contains(static_cast<Item::Kind>(kind));
    std::size_t count = 0;
    for (std::size_t ordinal = 0; ordinal < by_kind_.at(kind).size(); ++ordinal) {
      const Item& item = *by_kind_.at(kind)[ordinal];
      if (filter.entity != 0 && entity_of(item) != filter.entity) continue;
      ++count;
      if (!is_hidden && window.contains(total++)) rows.push_back(describe(item, ordinal));
    }
    counts[Item::kind_names.at(kind)] = count;
  }
  return {{"total", total}, {"counts", std::move(counts)}, {"rows", std::move(rows)}};
}

Json Feed::open(const std::string& key) {
  for (const std::vector<const Item*>& items : by_kind_) {
    if (items.empty() || !key.starts_with(items.front()->kind_name())) continue;
    for (std::size_t ordinal = 0; ordinal < items.size(); ++ordinal) {
      const Item& item = *items[ordinal];
      if (item.key(ordinal) != key) continue;
      Json opened{{"item", describe(item, ordinal)}};
      const std::optional<Exchange> exchange = exchange_of(item);
      if (const std::optional<Item> other = exchange ? exchanges_.read_counterpart(item, *exchange) : std::nullopt) {
        opened["counterpart"] = describe_item(cursor_.recording(), *other, exchange);
        opened["counterpart"]["key"] = other->key();
      }
      return opened;
    }
  }
  return Json::object();
}

std::optional<Exchange> Feed::exchange_of(const Item& item) {
  return item.is_command() ? exchanges_.find(item, cursor_.tick()) : std::nullopt;
}

// A client's commands are its own, and those to the components that it writes.
bool Feed::concerns_client(const Item& command) {
  if (cursor_.client() == 0 || command.peer == cursor_.client()) return true;
  const std::optional<Exchange> exchange = exchange_of(command);
  const auto target = exchange ? cursor_.world().find(exchange->entity, exchange->component) : std::nullopt;
  return target && cursor_.world().info(*target).writer == detail::PeerId{cursor_.client()};
}

Json Feed::describe(const Item& item, std::size_t ordinal) {
  Json row = describe_item(cursor_.recording(), item, exchange_of(item));
  if (item.kind == Item::Kind::ReceivedUpdates) cursor_.describe(item, row);
  row["key"] = item.key(ordinal);
  return row;
}

}  // namespace mayfly::tool
