#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "interest/locator.h"
#include "schema/row_codec.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

Json list_of(const Point& point) { return {point.x, point.y, point.z}; }

/// The shapes in one client's interest queries.
class Areas {
 public:
  Areas(detail::Replica& replica, std::uint64_t number, const detail::RecordedServer::Client* client)
      : replica_(replica) {
    if (client != nullptr) {
      for (const InterestQuery& query : queries_in(client->interest.queries()))
        add(query.constraint, client->interest.anchor(), false);
    }
    const detail::ComponentType* type = replica.model().find_component(component_id<Interest>);
    if (type == nullptr) return;
    const detail::Table& table = replica.table(type->index);
    const auto is_writer = [&](detail::RowRef row) { return replica.info(row).writer == detail::PeerId{number}; };
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      const detail::RowInfo& info = table.info(place);
      if (!table.occupied(place) || std::ranges::none_of(replica.record(info.slot).rows, is_writer)) continue;
      for (const InterestQuery& query : queries_in(encode_row(*type, table.view(place)))) {
        const std::optional<detail::RowRef> row = replica.find_in_slot(info.slot, query.for_writer_of);
        if (row && is_writer(*row)) add(query.constraint, info.entity, false);
      }
    }
  }

  Json shapes = Json::array();

 private:
  static std::vector<InterestQuery> queries_in(std::string_view bytes) {
    Result<Interest> interest = decode<Interest>(bytes);
    return interest ? std::move(interest->queries) : std::vector<InterestQuery>{};
  }

  void add(const Constraint& constraint, std::uint64_t anchor, bool excludes) {
    const auto add_shape = [&](std::string_view kind, const detail::Region& region) {
      const std::optional<std::uint32_t> slot = replica_.slot_of(anchor);
      const Point centre = region.center(slot ? detail::Locator(replica_).of_slot(*slot) : detail::nowhere);
      if (!std::isfinite(centre.x + centre.y + centre.z)) return;
      shapes.push_back(
          {{"kind", kind}, {"centre", list_of(centre)}, {"reach", list_of(region.reach())}, {"excludes", excludes}});
    };
    if (constraint.sphere) add_shape("sphere", {*constraint.sphere, 0});
    if (constraint.cylinder) add_shape("cylinder", {*constraint.cylinder, 0});
    if (constraint.box) add_shape("box", {*constraint.box, 0});
    for (const Constraint& part : constraint.all_of) add(part, anchor, excludes);
    for (const Constraint& part : constraint.any_of) add(part, anchor, excludes);
    for (const Constraint& part : constraint.none_of) add(part, anchor, !excludes);
  }

  detail::Replica& replica_;
};

Json named_peer(const Recording& recording, std::uint64_t number) {
  return {{"number", number}, {"name", recording.name_of(number)}};
}

Json list_clients(Cursor& cursor) {
  const Recording& recording = cursor.recording();
  if (recording.is_clients()) return Json::array({named_peer(recording, recording_client)});
  Json clients = Json::array();
  for (const capture::Index::Connection& connection : recording.file().index().connections()) {
    if (cursor.find_client(connection.client()) != nullptr)
      clients.push_back(named_peer(recording, connection.client()));
  }
  return clients;
}

/// The index of each child on the map, and its parent's id.
using Families = std::vector<std::pair<std::size_t, std::uint64_t>>;

/// For each of the sorted `ids`, the index of its parent, or else its own.
std::vector<std::uint32_t> parents_of(const std::vector<std::uint64_t>& ids, const Families& families) {
  std::vector<std::uint32_t> parents(ids.size());
  std::iota(parents.begin(), parents.end(), 0U);
  for (const auto& [child, parent] : families) {
    const auto found = std::ranges::lower_bound(ids, parent);
    if (found != ids.end() && *found == parent) parents[child] = static_cast<std::uint32_t>(found - ids.begin());
  }
  return parents;
}

template <class Number>
void append_array(std::string& bytes, const std::vector<Number>& numbers) {
  bytes.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
}

}  // namespace

// The format is a line of JSON padded to a multiple of eight bytes, then one array per property in native byte order.
std::string encode_map(Cursor& cursor, std::uint64_t client) {
  const EntitySummaries& summaries = cursor.summaries();
  const bool has_places =
      std::ranges::any_of(summaries.entries, [](const auto& entry) { return entry.position_place.has_value(); });
  std::optional<detail::Locator> locator;
  std::optional<detail::Locator> shown_locator;
  if (has_places) {
    locator.emplace(cursor.world());
    shown_locator.emplace(cursor.shown());
  }

  std::vector<std::uint64_t> ids;
  std::vector<Point> points;
  std::vector<std::uint32_t> types;
  std::vector<std::uint32_t> writers;
  std::vector<std::uint32_t> servers;
  std::vector<std::uint8_t> seen;
  Families families;
  std::map<std::uint64_t, std::uint32_t> peer_indexes;
  Json peer_names = Json::array();
  const auto index_of = [&](std::uint64_t peer) {
    const auto [entry, is_new] = peer_indexes.try_emplace(peer, peer_indexes.size());
    if (is_new) peer_names.push_back(cursor.recording().name_of(peer));
    return entry->second;
  };
  detail::JsonMembers labels;
  constexpr std::size_t max_labels = 300;
  for (const EntitySummary& entry : summaries.entries) {
    if (!entry.position_place) continue;
    if (!entry.name.empty() && labels.size() <= max_labels) labels.emplace_back(std::to_string(ids.size()), entry.name);
    ids.push_back(entry.id);
    const bool is_seen = cursor.shown().table(locator->table()).occupied(*entry.position_place);
    points.push_back((is_seen ? shown_locator : locator)->at_place(*entry.position_place));
    if (entry.parent != 0) families.emplace_back(ids.size() - 1, entry.parent);
    types.push_back(entry.type);
    writers.push_back(index_of(entry.writer));
    servers.push_back(index_of(entry.server));
    seen.push_back(is_seen ? 1 : 0);
  }

  std::string bytes = detail::to_text(
      Json{{"count", ids.size()},
           {"types", summaries.types},
           {"peers", std::move(peer_names)},
           {"labels", labels.size() <= max_labels ? detail::object_of(std::move(labels)) : Json::object()},
           {"clients", list_clients(cursor)},
           {"areas", client != 0 && has_places ? Areas(cursor.world(), client, cursor.find_client(client)).shapes
                                               : Json::array()}});
  bytes.append(7 - bytes.size() % 8, ' ').push_back('\n');
  static_assert(sizeof(Point) == 3 * sizeof(double));
  append_array(bytes, ids);
  append_array(bytes, points);
  append_array(bytes, types);
  append_array(bytes, writers);
  append_array(bytes, servers);
  append_array(bytes, parents_of(ids, families));
  append_array(bytes, seen);
  return bytes;
}

}  // namespace mayfly::tool
