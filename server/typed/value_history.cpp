#include "value_history.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "room/tick_processor.h"
#include "room/zone_values.h"
#include "server_access.h"

namespace mayfly::detail {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

}  // namespace

ValueHistory::ValueHistory(Server& server, const StateType& type, RowTeleports teleports, double kept_ticks)
    : world_(server.world()),
      processor_(ServerAccess::processor(server)),
      codec_(world_, type),
      teleports_(std::move(teleports)),
      kept_ticks_(kept_ticks),
      scratch_(codec_.make()) {}

ValueHistory::Change ValueHistory::record(Entity entity, bool must_snap) {
  const std::uint64_t tick = processor_.tick();
  const auto now = static_cast<double>(tick);
  const auto found = pasts_.find(entity);
  Replica& replica = processor_.replica();
  const std::uint64_t id = world_.id_of(entity).value;
  const std::optional<RowRef> row = replica.find(id, codec_.type().id);
  if (!row) {
    if (found == pasts_.end() || found->second.removed_at < now - kept_ticks_) return {};
    found->second.recorded_at = tick;
    found->second.removed_at = std::min(found->second.removed_at, now);
    return {.is_break = found->second.removed_at == now};
  }

  std::ignore = processor_.world_host().projection().binding(row->table).load_all(replica.view(*row), scratch_.get());
  codec_.to_row(scratch_.get(), row_);
  if (found == pasts_.end()) {
    const bool is_added = processor_.journal().added(*row) && !processor_.journal().is_new(replica.info(*row).slot);
    pasts_.emplace(entity, Past{{tick, row_.view()}, tick, is_added ? now : -never, never, tick});
    return {.is_break = is_added};
  }

  Past& past = found->second;
  past.recorded_at = tick;
  Change change{.is_break = past.removed_at < never};
  if (change.is_break) past.added_at = now;
  past.removed_at = never;
  if (row_.view() != past.track.latest()) {
    const double end = past.track.end();
    const double distance = codec_.blender().distance(past.track.latest(), row_.view());
    past.track.add(tick, row_.view(),
                   {.interval = replica.info(*row).interval.ticks, .snaps = must_snap || change.is_break},
                   codec_.blender(), teleports_);
    change.is_break = change.is_break || past.track.teleports_after(end);
    change.distance = change.is_break ? 0 : distance;
    longest_lag_ = std::max(longest_lag_, past.track.lag());
  }
  past.track.forget_before(now - kept_ticks_);
  return change;
}

void ValueHistory::drop_others() {
  std::erase_if(pasts_, [tick = processor_.tick()](const auto& item) { return item.second.recorded_at != tick; });
}

bool ValueHistory::sample(Entity entity, WorldHistory::Moment moment, void* value) const {
  const auto found = pasts_.find(entity);
  if (found == pasts_.end() || moment.view_tick >= found->second.removed_at) return false;
  // Only a link matters before it was made. Any other component stands still until then, as a new entity does.
  if (moment.view_tick < found->second.added_at && codec_.type().id == component_id<Parent>) return false;

  RemotePeer* client = moment.connection ? processor_.client_of(moment.connection) : nullptr;
  const std::optional<RowRef> row = processor_.replica().find(world_.id_of(entity).value, codec_.type().id);
  const std::span<const SentUpdate> sent =
      client != nullptr && row ? client->view().sent_updates(*row) : std::span<const SentUpdate>();
  Row result;
  const bool was_merged =
      !sent.empty() && moment.view_tick >= static_cast<double>(sent.front().tick) &&
      (sent.back().interval.is_merged || static_cast<double>(processor_.tick() - sent.back().tick) < 3 * kept_ticks_);
  if (was_merged) {
    as_received(found->second.track, sent).sample(moment.view_tick, 0, codec_.blender(), result);
  } else {
    found->second.track.sample(moment.view_tick, 0, codec_.blender(), result);
  }
  codec_.from_row(result.view(), value);
  return true;
}

std::string ValueHistory::save(Entity entity, double ticks) const {
  const auto found = pasts_.find(entity);
  if (found == pasts_.end() || found->second.removed_at < never) return {};
  const Past& past = found->second;
  const std::uint64_t count = std::min(past.recorded_at - past.first_tick, static_cast<std::uint64_t>(ticks) + 1);
  zone::CarriedHistory carried;
  Row last;
  Row row;
  for (std::uint64_t tick = past.recorded_at - count; tick <= past.recorded_at; ++tick) {
    past.track.sample(static_cast<double>(tick) + past.track.lag(), 0, codec_.blender(), row);
    if (row == last && !carried.ticks().empty()) continue;
    carried.add_ticks(tick);
    to_values((last = row).view(), *carried.add_values());
  }
  return carried.SerializeAsString();
}

bool ValueHistory::restore(Entity entity, const std::string& bytes) {
  const auto found = pasts_.find(entity);
  zone::CarriedHistory carried;
  if (found == pasts_.end() || !carried.ParseFromString(bytes) || carried.ticks().empty() ||
      carried.ticks_size() != carried.values_size() || found->second.first_tick <= carried.ticks(0))
    return false;
  Past& past = found->second;
  Track track(carried.ticks(0), from_values(carried.values(0)).view());
  for (int index = 1; index < carried.ticks_size(); ++index)
    track.add(carried.ticks(index), from_values(carried.values(index)).view(), {}, codec_.blender(), teleports_);
  if (track.latest() != past.track.latest())
    track.add(past.track.latest_tick(), past.track.latest(), {}, codec_.blender(), teleports_);
  past.track = std::move(track);
  past.first_tick = carried.ticks(0);
  return true;
}

Track ValueHistory::as_received(const Track& all, std::span<const SentUpdate> sent) const {
  Row row;
  const auto value_at = [&](std::uint64_t tick) {
    all.sample(static_cast<double>(tick) + all.lag(), 0, codec_.blender(), row);
    return row.view();
  };
  Track track(sent.front().tick, value_at(sent.front().tick));
  const auto receive = [&](std::uint64_t tick, const UpdateTiming& timing) {
    if (value_at(tick) != track.latest()) track.add(tick, row.view(), timing, codec_.blender(), teleports_);
  };
  for (std::size_t index = 0; index < sent.size(); ++index) {
    const auto& [tick, interval, longest_step] = sent[index];
    receive(tick, {interval.ticks, interval.is_merged, longest_step});
    const std::uint64_t end = index + 1 < sent.size() ? sent[index + 1].tick : processor_.tick() + 1;
    const std::uint64_t oldest =
        processor_.tick() - std::min(processor_.tick(), static_cast<std::uint64_t>(kept_ticks_));
    for (std::uint64_t next = std::max(tick + 1, oldest); !interval.is_merged && next < end; ++next)
      receive(next, {interval.ticks});
  }
  return track;
}

}  // namespace mayfly::detail
