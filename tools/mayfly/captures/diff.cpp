#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "capture/tick_comparer.h"
#include "json/json.h"
#include "opening.h"

namespace mayfly::tool {
namespace {

using detail::CaptureError;
using detail::Json;
using detail::Playback;
using detail::TickComparer;
using detail::TickRange;
using Connection = capture::Index::Connection;

/// One side of a comparison: a server's whole world, or one client's view.
class TickSource {
 public:
  TickSource(Playback& playback, const Connection* connection)
      : playback_(playback), client_playback_(playback, connection) {}

  [[nodiscard]] TickRange ticks() const { return client_playback_.ticks(); }

  void start_at(std::uint64_t tick) {
    client_playback_.seek_tick(std::max<std::uint64_t>(tick, 1) - 1);
    if (is_whole_server()) return;
    client_ = client_playback_.state();
    if (client_->connection() != nullptr) newest_datagram_ = client_->connection()->newest_datagram;
  }

  /// The next tick's number. Empty at the end.
  std::optional<std::uint64_t> upcoming() {
    if (!is_whole_server()) return upcoming_for_client();
    while (playback_.peek() != nullptr && !playback_.peek()->has_server_tick()) playback_.next();
    return playback_.peek() != nullptr ? std::optional(playback_.peek()->server_tick().number()) : std::nullopt;
  }

  /// The server sends a client no empty ticks, so this side may not change.
  TickComparer::Side advance_to(std::uint64_t tick) {
    const bool has_tick = upcoming() == tick;
    detail::ClientReplica& replica = is_whole_server() ? *playback_.state().replica() : *client_->replica();
    const detail::ChangeHandler digest = digest_.start();
    TickComparer::Side side{replica, digest_, has_tick};
    if (has_tick && is_whole_server()) {
      side.server_tick = &playback_.next(digest)->server_tick();
      side.server = client_playback_.server();
    } else if (has_tick) {
      follow(*std::exchange(waiting_, std::nullopt), digest);
    }
    return side;
  }

  /// If so, the client may have skipped values that the stream carried in `tick`.
  [[nodiscard]] bool has_datagram_after(std::uint64_t tick) const { return newest_datagram_ > tick; }

  /// Whether the server had deferred updates for the client, as of the last tick read.
  [[nodiscard]] bool has_deferred_updates() {
    if (client_playback_.server() == nullptr || is_whole_server()) return false;
    const detail::RecordedServer::Client* client =
        client_playback_.server()->find(client_playback_.connection()->client());
    return client != nullptr && client->is_owed;
  }

 private:
  [[nodiscard]] bool is_whole_server() const { return client_playback_.connection() == nullptr; }

  std::optional<std::uint64_t> upcoming_for_client() {
    while (!waiting_ && !has_ended_) {
      const capture::Record* record = client_playback_.next();
      has_ended_ = record == nullptr || record->has_left();
      if (has_ended_) break;
      // Datagrams may be lost, so compare their rows only when they arrive on the stream.
      if (record->received().from_datagram()) {
        newest_datagram_ = std::max(newest_datagram_, record->received().number());
        continue;
      }
      record->has_received() ? void(waiting_ = *record) : follow(*record, nullptr);
    }
    return waiting_ ? std::optional(waiting_->received().number()) : std::nullopt;
  }

  void follow(const capture::Record& record, const detail::ChangeHandler& handle) {
    if (!client_->apply(record, handle))
      playback_.file().refuse("a client's tick does not follow from those before it");
  }

  Playback& playback_;
  detail::ClientPlayback client_playback_;
  std::unique_ptr<detail::RecordedClient> client_;
  std::optional<capture::Record> waiting_;
  bool has_ended_ = false;
  std::uint64_t newest_datagram_ = 0;
  detail::TickDigest digest_;
};

struct Comparison {
  /// The ticks compared. Empty if the captures have no tick in common.
  std::optional<TickRange> ticks;
  std::optional<Difference> difference;
};

void compare(TickSource first, TickSource second, Comparison& comparison) {
  const TickRange common{std::max(first.ticks().first, second.ticks().first),
                         std::min(first.ticks().last, second.ticks().last)};
  if (common.first > common.last) return;
  first.start_at(common.first);
  second.start_at(common.first);
  std::optional<TickComparer> comparer;
  for (std::uint64_t tick = 0; !comparison.difference && tick < common.last && first.upcoming() && second.upcoming();) {
    tick = std::min(*first.upcoming(), *second.upcoming());
    TickComparer::Side first_side = first.advance_to(tick);
    TickComparer::Side second_side = second.advance_to(tick);
    first_side.is_owed = second.has_deferred_updates() || first.has_datagram_after(tick);
    second_side.is_owed = first.has_deferred_updates() || second.has_datagram_after(tick);
    if (!comparer) comparer.emplace(first_side.replica.rows().model(), second_side.replica.rows().model());
    comparison.difference = comparer->compare(tick, first_side, second_side);
    comparison.ticks = {comparison.ticks ? comparison.ticks->first : tick, tick};
  }
}

/// Pairs each connection in the first capture with its match in the second. Null means a server's whole world.
std::vector<std::pair<const Connection*, const Connection*>> pair_up(const Playback& first, const Playback& second) {
  const bool are_alike = first.header().is_clients() == second.header().is_clients();
  if (are_alike && !first.header().is_clients()) return {{nullptr, nullptr}};
  const auto& firsts = first.index().connections();
  const auto& seconds = second.index().connections();
  const auto key = [](const Playback& playback, const Connection& connection) {
    return std::pair(playback.header().is_clients() ? connection.session_id() : playback.header().session_id(),
                     connection.client());
  };
  std::map<std::pair<std::string, std::uint64_t>, const Connection*> by_key;
  for (const Connection& connection : seconds) by_key[key(second, connection)] = &connection;
  std::vector<std::pair<const Connection*, const Connection*>> pairs;
  for (const Connection& connection : firsts) {
    if (const auto other = by_key.find(key(first, connection)); other != by_key.end())
      pairs.emplace_back(&connection, other->second);
  }
  if (!pairs.empty()) return pairs;
  if (!are_alike) {
    throw CaptureError(ErrorCode::InvalidArgument,
                       first.file().name() + " and " + second.file().name() +
                           " have no connection in common: mayfly info gives their sessions");
  }
  for (int index = 0; index < std::min(firsts.size(), seconds.size()); ++index)
    pairs.emplace_back(&firsts[index], &seconds[index]);
  return pairs;
}

Json to_json(const Difference& difference) {
  return {{"tick", difference.tick},
          {"entity", difference.entity != 0 ? Json(difference.entity) : Json()},
          {"type", detail::string_or_null(difference.type)},
          {"field", detail::string_or_null(difference.field)},
          {"first", difference.first},
          {"second", difference.second}};
}

}  // namespace

bool print_difference(const std::string& first, const std::string& second, bool as_json, const Terminal& terminal) {
  const auto one = open_capture(first, terminal);
  const auto other = open_capture(second, {terminal.print, terminal.warn});
  Comparison comparison;
  for (const auto& [in_one, in_other] : pair_up(*one, *other)) {
    if (!comparison.difference) compare({*one, in_one}, {*other, in_other}, comparison);
  }
  for (const Playback* playback : {one.get(), other.get()}) {
    if (!comparison.difference && playback->file().damage()) throw CaptureError(*playback->file().damage());
  }
  if (!comparison.ticks) {
    throw CaptureError(ErrorCode::InvalidArgument,
                       one->file().name() + " and " + other->file().name() + " have no tick in common");
  }
  if (as_json) {
    terminal.print(
        detail::to_text(Json{{"first_tick", comparison.ticks->first},
                             {"last_tick", comparison.ticks->last},
                             {"difference", comparison.difference ? to_json(*comparison.difference) : Json()}}));
  } else {
    terminal.print(comparison.difference
                       ? to_string(*comparison.difference)
                       : "no difference in " + describe(*comparison.ticks) + ", which are all that both have");
  }
  return comparison.difference.has_value();
}

}  // namespace mayfly::tool
