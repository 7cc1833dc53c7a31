#include "border_sender.h"

#include <algorithm>

#include "protocol/blob_change.h"
#include "protocol/event_payload.h"
#include "protocol/parse_message.h"
#include "protocol/wrapping.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t max_backlog_bytes = std::size_t{64} << 20U;

/// The changes to the blobs of those rows that `is_copied`, by place.
std::multimap<std::uint32_t, wire::BlobChange> describe_blobs(Table& table, const TableJournal& journal,
                                                              const auto& is_copied) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string_view> before;
  for (const TableJournal::OldBlob& old : journal.old_blobs) {
    if (is_copied(old.place)) before.try_emplace({old.place, old.blob}, old.value);
  }
  std::multimap<std::uint32_t, wire::BlobChange> changes;
  for (const auto& [key, value] : before) {
    const auto [place, blob] = key;
    wire::BlobChange change;
    change.set_blob(blob);
    if (describe_change(table.type().blobs[blob], value, table.blobs(place)[blob], BlobBase::Same, change))
      changes.emplace(place, std::move(change));
  }
  return changes;
}

}  // namespace

void BorderSender::describe_tick(std::vector<std::uint32_t> changed) {
  bound_backlogs();
  const auto touched_before = std::ssize(context_.journal.touched());
  answer_doubts();
  changed.insert(changed.end(), context_.journal.touched().begin() + touched_before, context_.journal.touched().end());
  // First, since a server that gets a whole entity in this tick must not also get its change.
  for (const std::uint32_t table : context_.journal.changed_tables()) describe_changes(table);

  subscriptions_.take_changed(changed);
  for (std::uint32_t& slot : changed) slot = context_.root_of(slot);
  std::ranges::sort(changed);
  changed.erase(std::ranges::unique(changed).begin(), changed.end());
  for (const std::uint32_t root : changed) review_family(root);
  describe_events();
  removed_.clear();
}

void BorderSender::bound_backlogs() {
  for (auto& [server, link] : context_.links) {
    const std::size_t backlog = link.channel.unacknowledged_bytes();
    if (receivers_[server].is_behind && backlog < max_backlog_bytes / 4) {
      receivers_[server].is_behind = false;
      subscriptions_.review_all();
    } else if (!receivers_[server].is_behind && backlog > max_backlog_bytes) {
      context_.logger.warn("server {} has fallen too far behind, and loses its copies until it has caught up", server);
      forget(server);
      receivers_[server].is_behind = true;
      link.frame.set_resets(true);
    }
  }
}

void BorderSender::answer_doubts() {
  for (const auto& [server, copy] : std::exchange(doubts_, {})) {
    ServerLink* link = context_.links.find(server);
    const std::optional<std::uint32_t> slot = context_.journal.slot_of(copy.entity());
    if (link == nullptr || receivers_[server].is_behind) continue;
    if (slot && context_.owns(*slot)) {
      ZoneEntity& entity = context_.entity(*slot);
      if (copy.version() > entity.version) entity.version = copy.version() + 1;
      std::vector<ServerId> audience = entity.audience;
      if (!std::ranges::binary_search(audience, server))
        audience.insert(std::ranges::lower_bound(audience, server), server);
      set_audience(*slot, std::move(audience));
      context_.journal.touch(*slot);
    } else if (!context_.is_in_transit(copy.entity())) {
      link->frame.add_removals()->set_entity(copy.entity());
    }
  }
}

std::span<const ServerId> BorderSender::audience_of(std::uint32_t slot) const {
  if (slot >= sole_receivers_.size() || sole_receivers_[slot] == 0) return {};
  if (sole_receivers_[slot] == several) return context_.entities[slot].audience;
  return {&sole_receivers_[slot], 1};
}

void BorderSender::describe_changes(std::uint32_t index) {
  Table& table = context_.replica.table(index);
  const TableJournal& journal = context_.journal.table(index);
  // A touched entity is sent whole.
  const auto is_copied = [&](std::uint32_t place) {
    const std::uint32_t slot = table.info(place).slot;
    return !audience_of(slot).empty() && !context_.journal.is_touched(slot);
  };
  const std::multimap<std::uint32_t, wire::BlobChange> blobs = describe_blobs(table, journal, is_copied);
  FlatMap<std::uint32_t, Authors> authors;
  for (const auto [place, author] : journal.authored) {
    if (is_copied(place)) authors[place] |= author;
  }

  std::map<ServerId, Stream> streams;
  for (const WrittenRow row : journal.written) {
    if (!is_copied(row.place)) continue;
    const RowInfo& info = table.info(row.place);
    const std::span<const std::int64_t> columns = table.columns(row.place);
    for (const ServerId server : audience_of(info.slot)) {
      auto& [changes, last_entity] = streams[server];
      if (changes == nullptr)
        (changes = context_.links.find(server)->frame.add_changes())->set_component(table.type().id);
      for (auto [blob, end] = blobs.equal_range(row.place); blob != end; ++blob)
        (*changes->add_blobs() = blob->second).set_place(changes->entities_size());
      changes->add_entities(static_cast<std::int64_t>(info.entity - std::exchange(last_entity, info.entity)));
      for (std::size_t column = 0; column < columns.size(); ++column)
        changes->add_steps(wrapping_subtract(columns[column], journal.old_columns[row.offset + column]));
      if (!authors.empty()) changes->add_authors(authors[row.place]);
    }
  }
}

// A family is copied as a whole, since a child's access and place depend on its ancestors.
void BorderSender::review_family(std::uint32_t root) {
  const std::vector<std::uint32_t> family = context_.family_of(root);
  std::vector<ServerId> audience;
  for (const std::uint32_t slot : family) {
    subscriptions_.list_subscribers(slot, audience);
    audience.push_back(context_.entity(slot).leaving_for);
    // A client always sees what it writes, and what is tied to it may have its queries.
    for (const PeerId client : context_.ties.peers_of(context_.entity(slot).id)) audience.push_back(server_of(client));
    for (const RowRef row : context_.replica.record(slot).rows)
      audience.push_back(server_of(context_.replica.info(row).writer));
  }
  std::erase_if(audience, [this](ServerId server) {
    return context_.links.find(server) == nullptr || receivers_[server].is_behind;
  });
  std::ranges::sort(audience);
  audience.erase(std::ranges::unique(audience).begin(), audience.end());
  for (const std::uint32_t slot : family) send_entity(slot, audience);
}

void BorderSender::send_entity(std::uint32_t slot, const std::vector<ServerId>& audience) {
  const ZoneEntity& entity = context_.entity(slot);
  const bool is_deleted = context_.replica.record(slot).detached;
  const bool is_touched = context_.journal.is_touched(slot);
  std::vector<ServerId> all;
  std::ranges::set_union(entity.audience, audience, std::back_inserter(all));
  std::optional<zone::EntityState> state;
  for (const ServerId server : all) {
    zone::Frame& frame = context_.links.find(server)->frame;
    const bool is_wanted = std::ranges::binary_search(audience, server);
    if (is_deleted || (is_wanted && (is_touched || !std::ranges::binary_search(entity.audience, server)))) {
      if (!state) copier_.describe(slot, state.emplace());
      *frame.add_entities() = *state;
    }
    if (is_wanted && !is_deleted) continue;
    zone::Removal& removal = *frame.add_removals();
    removal.set_entity(entity.id);
    removal.set_version(entity.version);
    removal.set_reason(
        static_cast<std::uint32_t>(is_deleted ? context_.journal.removal_of(slot) : RemovalReason::OutOfView));
    removed_.emplace(slot, server);
  }
  set_audience(slot, is_deleted ? std::vector<ServerId>() : audience);
  if (is_deleted) subscriptions_.remove(slot);
}

void BorderSender::describe_events() {
  const EventLog& log = context_.events;
  for (const EventLog::Entry& entry : log.entries()) {
    if (entry.is_relayed) continue;
    std::vector<ServerId> servers = context_.entity(entry.slot).audience;
    for (auto [next, end] = removed_.equal_range(entry.slot); next != end; ++next) servers.push_back(next->second);
    wire::Tick envelope;
    if (servers.empty() || !parse_message(log.encoded().substr(entry.begin, entry.end - entry.begin), envelope) ||
        !expand_payload(*envelope.mutable_events(0), context_.replica.model()))
      continue;
    zone::Event event;
    event.set_sender(static_cast<std::uint64_t>(entry.sender));
    wire::Emission& emission = *event.mutable_emission();
    *emission.mutable_event() = envelope.events(0);
    emission.set_echo(entry.echo);
    for (const std::string& attribute : entry.audience) emission.add_audience(attribute);
    for (const ServerId server : servers) *context_.links.find(server)->frame.add_events() = event;
  }
}

void BorderSender::finish_frames() {
  const TimePoint now = context_.clock.now();
  for (auto& [server, link] : context_.links) {
    Receiver& receiver = receivers_[server];
    const std::uint64_t met_wants = subscriptions_.met_version_of(server).value_or(receiver.met_wants);
    if (std::exchange(receiver.met_wants, met_wants) != met_wants) link.frame.set_wants_version(met_wants);
    link.frame.set_continues(receiver.copy_count != 0);
    if (receiver.copy_count == 0 && now < receiver.next_heartbeat && link.frame.ByteSizeLong() == 0) continue;
    receiver.next_heartbeat = now + ServerLinks::heartbeat_period;
    *link.outbox.mutable_frame() = std::exchange(link.frame, {});
  }
}

void BorderSender::set_audience(std::uint32_t slot, std::vector<ServerId> audience) {
  std::erase_if(audience, [this](ServerId server) {
    return context_.links.find(server) == nullptr || receivers_[server].is_behind;
  });
  if (slot >= sole_receivers_.size()) sole_receivers_.resize(context_.replica.slot_count());
  sole_receivers_[slot] = audience.size() > 1 ? several : audience.empty() ? 0 : audience.front();
  for (const ServerId server : audience) ++receivers_[server].copy_count;
  for (const ServerId server : std::exchange(context_.entity(slot).audience, std::move(audience)))
    --receivers_[server].copy_count;
}

void BorderSender::forget(ServerId server) {
  for (ZoneEntity& entity : context_.entities) std::erase(entity.audience, server);
  std::ranges::replace(sole_receivers_, server, ServerId{0});
  receivers_.erase(server);
}

}  // namespace mayfly::detail
