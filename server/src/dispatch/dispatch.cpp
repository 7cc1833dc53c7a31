#include "dispatch/dispatch.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

namespace mayfly::detail {

Dispatch::Dispatch(Survey& survey, const Roster& roster, EventLog& events, ServerRecorder& recorder,
                   const ServerOptions& options)
    : survey_(survey),
      roster_(roster),
      events_(events),
      recorder_(recorder),
      options_(options),
      crew_(options.send_threads) {
  while (std::ssize(scratches_) < options.send_threads)
    scratches_.emplace_back(survey.changes, survey.journal.replica().tables().size());
}

void Dispatch::send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now) {
  wire::Tick header;
  header.set_number(tick);
  std::ignore = header.SerializeToString(&number_);
  has_shared_state_ = false;
  survey_.tick = tick;
  survey_.now = now;
  prepare(clients);

  line_up(clients);
  send_to_all();
  if (wants_sizes()) report_tick(now);

  if (survey_.index) survey_.index->end_tick(survey_.journal);
  survey_.changes.clear();
  events_.clear();
  survey_.journal.end_tick();
}

void Dispatch::prepare(std::span<const std::unique_ptr<Session>> clients) {
  survey_.changes.code();
  survey_.interests.update();
  survey_.rulebook.refresh();
  if (survey_.index) survey_.index->update(survey_.changes);

  const std::set<PeerId> changed = survey_.interests.take_changes();
  std::size_t catching_up = 0;
  bool is_any_local = false;
  for (const auto& client : clients) {
    View& view = client->view();
    if (changed.contains(client->id())) view.set_interest(survey_.interests.interest_of(client->id()));
    if (!survey_.index && view.sight().has_shapes()) {
      survey_.index.emplace(survey_.journal.replica(), survey_.locator, survey_.cell_size);
    }
    is_any_local = is_any_local || view.sight().is_local();
    catching_up += view.is_catching_up() && !client->is_behind() ? 1 : 0;
  }
  constexpr std::size_t least_pace = 16;
  const auto in_all =
      static_cast<std::size_t>(static_cast<double>(options_.catch_up_rate) / options_.loop.frames_per_second);
  survey_.pace = std::max(least_pace, in_all / std::max<std::size_t>(catching_up, 1));
  if (is_any_local) tell_writers_of_touches();
}

void Dispatch::tell_writers_of_touches() {
  for (const std::uint32_t slot : survey_.journal.touched()) {
    survey_.journal.each_row(slot, [&](RowRef row) {
      const auto writer = roster_.find(survey_.journal.replica().info(row).writer);
      if (writer != roster_.end() && writer->first != PeerId::Server)
        static_cast<Session*>(writer->second)->view().reconsider(slot);
    });
  }
}

// Neighbours see the same entities, which are then still in the cache.
void Dispatch::line_up(std::span<const std::unique_ptr<Session>> clients) {
  line_.clear();
  for (const auto& client : clients) {
    line_.emplace_back(survey_.index ? survey_.index->order_of(client->view().sight().focus()) : 0, client.get());
  }
  if (survey_.index) std::ranges::sort(line_, {}, [](const auto& entry) { return entry.first; });
}

void Dispatch::send_to_all() {
  // Clients differ in cost, so each thread takes the next when it is free.
  std::atomic<std::size_t> next = 0;
  crew_.run(std::min(scratches_.size(), line_.size()), [&](std::size_t scratch) {
    for (std::size_t index = next++; index < line_.size(); index = next++)
      send_to(*line_[index].second, scratches_[scratch]);
  });
}

void Dispatch::send_to(Session& client, Scratch& scratch) {
  View& view = client.view();

  scratch.view_changes.clear();
  scratch.encoder.log_to(recorder_.is_active() ? &scratch.view_changes : nullptr);
  if (!view.begin_tick(client.is_behind(), client.has_datagrams(), scratch.encoder)) {
    client.send_tick({number_, shared_state(scratch), events_.gather(client, {}, scratch.events)},
                     options_.limits.max_queued_bytes);
    count(shared_sizes_, scratch);
    recorder_.sent(client, nullptr, scratch.events, scratch.news);
    return;
  }
  const Reveal reveal = [&](std::uint32_t slot, std::uint32_t component) {
    return view.reveal(slot, component, scratch.encoder);
  };
  const std::string_view events = events_.gather(client, reveal, scratch.events);
  client.keep_news_that(reveal);
  if (const std::optional<Journal::Stamp> since = client.oldest_answered()) view.settle_all(*since, scratch.encoder);
  view.end_tick(scratch.encoder, scratch.state, wants_sizes() ? &scratch.sizes : nullptr);
  client.queue_datagrams(wants_sizes() ? &scratch.sizes : nullptr);
  client.send_tick({number_, scratch.state, events}, options_.limits.max_queued_bytes);
  count(scratch.sizes, scratch);
  recorder_.sent(client, &scratch.view_changes, scratch.events, scratch.news);
}

void Dispatch::count(std::span<const TickEncoder::TableSize> sizes, Scratch& scratch) {
  if (!wants_sizes()) return;
  for (const auto [table, bytes] : sizes) scratch.bytes.add(table, bytes);
  if (scratch.events.is_all) {
    ++scratch.clients_with_all_events;
    return;
  }
  for (const std::uint32_t index : scratch.events.indexes) count(events_.entries()[index], 1, scratch.bytes);
}

void Dispatch::count(const EventLog::Entry& event, std::size_t clients, ByteTally& bytes) {
  const ComponentType& type = *survey_.journal.replica().model().find_component(event.component);
  bytes.add(type.index, (event.end - event.begin) * clients);
}

void Dispatch::report_tick(TimePoint now) {
  ByteTally& total = scratches_.front().bytes;
  std::size_t clients_with_all_events = 0;
  for (Scratch& scratch : scratches_) {
    clients_with_all_events += std::exchange(scratch.clients_with_all_events, 0);
    if (&scratch.bytes == &total) continue;
    for (const std::uint32_t table : scratch.bytes.tables()) total.add(table, scratch.bytes.bytes_of(table));
    scratch.bytes.clear();
  }
  for (const EventLog::Entry& event : events_.entries()) count(event, clients_with_all_events, total);

  // So that a capture is the same whatever the number of threads.
  std::ranges::sort(total.tables());
  if (monitor_ != nullptr) {
    for (const std::uint32_t table : total.tables()) monitor_->sent(table, total.bytes_of(table));
  }
  if (recorder_.is_active()) recorder_.sent_all({number_, shared_state(scratches_.front())}, events_, total, now);
  total.clear();
}

const std::string& Dispatch::shared_state(Scratch& scratch) {
  const std::scoped_lock lock(shared_mutex_);
  if (!std::exchange(has_shared_state_, true)) {
    scratch.encoder.log_to(nullptr);
    scratch.encoder.add_everything();
    scratch.encoder.finish(shared_state_, wants_sizes() ? &shared_sizes_ : nullptr);
  }
  return shared_state_;
}

}  // namespace mayfly::detail
