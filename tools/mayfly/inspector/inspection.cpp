#include "inspection.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "base/printable.h"
#include "capture/client_playback.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

constexpr std::size_t max_histories = 4;
constexpr std::size_t max_searches = 2;
/// A file that has not grown for this long is treated as truncated.
constexpr Duration longest_pause = std::chrono::seconds{2};

}  // namespace

Inspection::Inspection(detail::CaptureReader file, std::string_view client, bool is_live)
    : recording_(std::move(file), client), is_live_(is_live) {}

bool Inspection::work(TimePoint now) {
  now_ = now;
  if (recording_.grow() || (is_live_ && !grown_at_)) grown_at_ = now;
  const bool is_history_wanted = !histories_.empty() && now - history_wanted_at_ < longest_pause;
  const bool has_more_history = is_history_wanted && histories_.front().read_on();
  const bool is_search_wanted = !searches_.empty() && now - search_wanted_at_ < longest_pause;
  const bool has_more_search = is_search_wanted && searches_.front().second.read_on();
  return recording_index_.read_on() || has_more_history || has_more_search;
}

std::string Inspection::room() const {
  wire::RoomInfo room;
  return detail::parse(recording_.file().header().room(), room) ? room.name() : "";
}

Reply Inspection::answer(std::string_view route, const Parameters& parameters) {
  const Query query(parameters, recording_.ticks());
  try {
    if (route == "map") return {200, "application/octet-stream", encode_map(cursor_for(query), query.number("client"))};
    const std::optional<Json> json = answer_in_json(route, query);
    return json ? Reply::json(*json) : Reply::refusal(404, "there is no such question");
  } catch (const detail::CaptureError& failure) {
    return Reply::refusal(failure);
  }
}

std::optional<Json> Inspection::answer_in_json(std::string_view route, const Query& query) {
  if (route == "status") return status();
  if (route == "entities")
    return list_entities(cursor_for(query), query.search(), query.numbers("collapsed"), query.window());
  if (route == "entity") return describe_entity(cursor_for(query), query.number("entity"));
  if (route == "feed") return feed(query);
  if (route == "item") return Feed(cursor_for(query), recording_index_, exchanges_).open(query.text("key"));
  if (route == "search") return search(query);
  if (route == "links") return recording_index_.links().describe(recording_, query.number("client"));
  if (route == "markers") return recording_index_.markers().describe(query.range(), query.parts());
  if (route == "history") return history(query);
  if (route == "bandwidth") return bandwidth(query);
  return std::nullopt;
}

Json Inspection::status() const {
  const detail::CaptureReader& file = recording_.file();
  const bool has_grown = grown_at_ && now_ - *grown_at_ < longest_pause;
  const bool is_growing = is_live_ ? !end_ : file.may_grow() && has_grown;
  std::vector<std::string> notices;
  if (end_) notices.push_back(*end_);
  if (!is_live_ && !is_growing && !file.warning().empty()) notices.push_back(file.warning());
  if (!recording_index_.damage().empty() && (is_live_ || !file.damage()) && !file.is_overwritten())
    notices.push_back(recording_index_.damage());
  if (const int count = file.index().connections_size(); recording_.is_clients() && count > 1) {
    notices.push_back("this is connection " + std::to_string(recording_.connection()) + " of " + std::to_string(count) +
                      " in the capture; --client picks another");
  }

  const bool lacks_sent_values = !recording_.is_clients() && !file.header().lists_outdated_rows();
  Json gaps = Json::array();
  for (const auto [first, last] : recording_index_.gaps()) gaps.push_back({{"first", first}, {"last", last}});
  return {{"stalled", is_growing && !has_grown},
          {"gaps", std::move(gaps)},
          {"source", file.name()},
          {"recorder", recording_.is_clients() ? "client" : "server"},
          {"server", file.header().server()},
          {"room", room()},
          {"viewNotice", lacks_sent_values ? file.name() + ' ' + std::string(detail::lacks_sent_values) : ""},
          {"build", file.header().build_id()},
          {"growing", is_growing},
          {"notices", notices},
          {"first", recording_.ticks().first},
          {"last", recording_.ticks().last},
          {"read", recording_index_.tick()},
          {"ticksPerSecond", recording_.ticks_per_second()}};
}

Cursor& Inspection::cursor_for(const Query& query) {
  cursor_.go_to(query.tick(), query.number("client"));
  return cursor_;
}

Json Inspection::feed(const Query& query) {
  Feed::Filter filter{.entity = query.number("entity")};
  for (const std::string& name : query.all("hide")) {
    const auto* found = std::ranges::find(Item::kind_names, name);
    if (found == Item::kind_names.end()) refuse_request("there is no kind '" + detail::printable(name) + "'");
    filter.hidden_kinds.insert(static_cast<Item::Kind>(found - Item::kind_names.begin()));
  }
  return Feed(cursor_for(query), recording_index_, exchanges_).list(filter, query.window());
}

Json Inspection::history(const Query& query) {
  const Result<detail::NamedType> type =
      recording_.codec().names().find(query.text("component"), detail::TypeKind::Component);
  if (!type) refuse_request(type.error().message);
  FieldHistory::Field field{query.number("entity"), type->component_id, query.path(), query.number("client")};
  const auto known = std::ranges::find(histories_, field, &FieldHistory::field);
  if (known != histories_.end()) {
    histories_.splice(histories_.begin(), histories_, known);
  } else {
    histories_.emplace_front(recording_, std::move(field), query.tick());
    if (histories_.size() > max_histories) histories_.pop_back();
  }
  history_wanted_at_ = now_;
  return histories_.front().describe(query.range(), query.parts(), query.tick());
}

Json Inspection::search(const Query& query) {
  const std::pair key(query.text("search"), query.number("client"));
  const auto known = std::ranges::find(searches_, key, [](const auto& entry) { return entry.first; });
  if (known != searches_.end()) {
    searches_.splice(searches_.begin(), searches_, known);
  } else {
    searches_.emplace_front(std::piecewise_construct, std::tie(key),
                            std::forward_as_tuple(recording_, query.search(), key.second));
    if (searches_.size() > max_searches) searches_.pop_back();
  }
  search_wanted_at_ = now_;
  return searches_.front().second.describe(query.window());
}

Json Inspection::bandwidth(const Query& query) const {
  if (query.text("by") == "client")
    return recording_index_.by_client().describe([this](std::uint64_t client) { return recording_.name_of(client); });
  return recording_index_.by_component().describe(
      [this](std::uint64_t id) { return recording_.component_name(static_cast<std::uint32_t>(id)); });
}

}  // namespace mayfly::tool
