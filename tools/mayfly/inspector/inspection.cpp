#include "inspection.h"

#include <algorithm>
#include <utility>

#include "base/parse_number.h"
#include "base/printable.h"
#include "json/json_document.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

constexpr std::size_t max_rows = 500;
constexpr std::uint64_t max_parts = 4096;
constexpr std::size_t max_histories = 4;
/// A file that has not grown for this long is treated as truncated.
constexpr Duration longest_pause = std::chrono::seconds{2};

[[noreturn]] void refuse_request(const std::string& cause) {
  throw detail::CaptureError(ErrorCode::InvalidArgument, cause);
}

}  // namespace

class Inspection::Query {
 public:
  Query(const Parameters& parameters, detail::TickRange ticks) : parameters_(parameters), ticks_(ticks) {}

  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    std::vector<std::string> values;
    for (auto [next, end] = parameters_.equal_range(name); next != end; ++next) values.push_back(next->second);
    return values;
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    const auto found = parameters_.find(name);
    return found != parameters_.end() ? found->second : "";
  }

  [[nodiscard]] std::uint64_t number(const std::string& name, std::uint64_t otherwise = 0) const {
    if (text(name).empty()) return otherwise;
    const std::optional<std::uint64_t> number = detail::parse_number<std::uint64_t>(text(name));
    if (!number) refuse_request(name + " must be a whole number, and is '" + detail::printable(text(name)) + "'");
    return *number;
  }

  [[nodiscard]] std::uint64_t tick() const {
    return std::clamp(number("tick", ticks_.last), ticks_.first, ticks_.last);
  }
  [[nodiscard]] detail::TickRange range() const {
    const std::uint64_t first = number("from", ticks_.first);
    return {first, std::max(first, number("to", ticks_.last))};
  }
  [[nodiscard]] std::uint64_t parts() const {
    return std::clamp<std::uint64_t>(number("parts", max_parts), 1, max_parts);
  }
  [[nodiscard]] Window window() const { return {number("first"), std::min(number("count", max_rows), max_rows)}; }

  /// A JSON list of strings, since a repeated URL parameter may lose its order or its duplicates.
  [[nodiscard]] std::vector<std::string> path() const {
    std::vector<std::string> steps;
    try {
      const Json list = detail::parse_json(text("path")).root;
      for (const Json& step : detail::expect_list(list)) steps.push_back(detail::expect_string(step));
    } catch (const detail::JsonError& error) {
      refuse_request("path: " + error.explain());
    }
    return steps;
  }

 private:
  const Parameters& parameters_;
  detail::TickRange ticks_;
};

Inspection::Inspection(detail::CaptureReader file, std::string_view client, bool is_live)
    : recording_(std::move(file), client), is_live_(is_live) {}

bool Inspection::work(TimePoint now) {
  now_ = now;
  if (recording_.grow() || (is_live_ && !grown_at_)) grown_at_ = now;
  const bool is_history_wanted = !histories_.empty() && now - history_wanted_at_ < longest_pause;
  const bool has_more_history = is_history_wanted && histories_.front().read_on();
  return recording_index_.read_on() || has_more_history;
}

Reply Inspection::answer(std::string_view route, const Parameters& parameters) {
  const Query query(parameters, recording_.ticks());
  try {
    if (route == "map") return {200, "application/octet-stream", encode_map(cursor_for(query), query.number("client"))};
    if (const std::optional<Json> json = answer_in_json(route, query))
      return {200, "application/json", detail::to_text(*json)};
    return {404, "text/plain", "there is no such question"};
  } catch (const detail::CaptureError& failure) {
    return {failure.error().code == ErrorCode::InvalidArgument ? 400 : 422, "text/plain", failure.what()};
  }
}

std::optional<Json> Inspection::answer_in_json(std::string_view route, const Query& query) {
  if (route == "status") return status();
  if (route == "entities")
    return list_entities(cursor_for(query), query.number("client"), query.text("search"), query.window());
  if (route == "entity") return describe_entity(cursor_for(query), query.number("client"), query.number("entity"));
  if (route == "feed") return feed(query);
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

  Json gaps = Json::array();
  for (const auto [first, last] : recording_index_.gaps()) gaps.push_back({{"first", first}, {"last", last}});
  return {{"stalled", is_growing && !has_grown},
          {"gaps", std::move(gaps)},
          {"source", file.name()},
          {"recorder", recording_.is_clients() ? "client" : "server"},
          {"server", file.header().server()},
          {"build", file.header().build_id()},
          {"growing", is_growing},
          {"notices", notices},
          {"first", recording_.ticks().first},
          {"last", recording_.ticks().last},
          {"read", recording_index_.tick()},
          {"ticksPerSecond", recording_.ticks_per_second()}};
}

Cursor& Inspection::cursor_for(const Query& query) {
  cursor_.go_to(query.tick());
  return cursor_;
}

Json Inspection::feed(const Query& query) {
  FeedFilter filter{.entity = query.number("entity")};
  for (const std::string& name : query.all("hide")) {
    const auto* found = std::ranges::find(Item::kind_names, name);
    if (found == Item::kind_names.end()) refuse_request("there is no kind '" + detail::printable(name) + "'");
    filter.hidden_kinds.insert(static_cast<Item::Kind>(found - Item::kind_names.begin()));
  }
  return list_feed(cursor_for(query), recording_index_, filter, query.window());
}

Json Inspection::history(const Query& query) {
  const Result<detail::NamedType> type =
      recording_.codec().names().find(query.text("component"), detail::TypeKind::Component);
  if (!type) refuse_request(type.error().message);
  FieldHistory::Field field{query.number("entity"), type->component_id, query.path()};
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

Json Inspection::bandwidth(const Query& query) const {
  if (query.text("by") == "client")
    return recording_index_.by_client().describe([this](std::uint64_t client) { return recording_.name_of(client); });
  return recording_index_.by_component().describe(
      [this](std::uint64_t id) { return recording_.component_name(static_cast<std::uint32_t>(id)); });
}

}  // namespace mayfly::tool
