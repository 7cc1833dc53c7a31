#include "dispatch.h"

#include <algorithm>
#include <atomic>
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
  while (std::ssize(lanes_) < options.send_threads) lanes_.emplace_back(survey.changes);
}

void Dispatch::send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now) {
  wire::Tick header;
  header.set_number(tick);
  header.SerializeToString(&number_);
  has_shared_state_ = false;
  survey_.now = now;
  prepare(clients);

  line_up(clients);
  send_to_all();
  if (recorder_.is_active()) recorder_.sent_all({number_, shared_state(lanes_.front())}, events_, now);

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

  std::size_t catching_up = 0;
  for (const auto& client : clients) {
    View& view = client->view();
    if (survey_.interests.take_change(client->id())) view.set_queries(survey_.interests.queries_of(client->id()));
    if (!survey_.index && view.sight().has_shapes()) {
      survey_.index.emplace(survey_.journal.replica(), survey_.locator, survey_.cell_size);
    }
    catching_up += view.is_catching_up() && !client->is_behind() ? 1 : 0;
  }
  constexpr std::size_t least_pace = 16;
  const auto in_all =
      static_cast<std::size_t>(static_cast<double>(options_.catch_up_rate) / options_.loop.frames_per_second);
  survey_.pace = std::max(least_pace, in_all / std::max<std::size_t>(catching_up, 1));
  if (survey_.index) tell_writers_of_touches();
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
  crew_.run(std::min(lanes_.size(), line_.size()), [&](std::size_t lane) {
    for (std::size_t index = next++; index < line_.size(); index = next++) send_to(*line_[index].second, lanes_[lane]);
  });
}

void Dispatch::send_to(Session& client, Lane& lane) {
  View& view = client.view();
  const bool is_recorded = recorder_.is_active();
  lane.view_changes.clear();
  lane.encoder.log_to(is_recorded ? &lane.view_changes : nullptr);
  if (!view.begin_tick(client.is_behind(), lane.encoder)) {
    client.send_tick({number_, shared_state(lane), events_.gather(client, {}, lane.events)}, options_.max_queued_bytes);
    recorder_.sent(client, nullptr, shared_sizes_, events_, lane.events);
    return;
  }
  const Reveal reveal = [&](std::uint32_t slot, std::uint32_t component) {
    return view.reveal(slot, component, lane.encoder);
  };
  const std::string_view events = events_.gather(client, reveal, lane.events);
  client.keep_news_that(reveal);
  if (const std::optional<Journal::Stamp> since = client.oldest_answered()) view.settle_all(*since, lane.encoder);
  view.end_tick(lane.encoder, lane.state, is_recorded ? &lane.sizes : nullptr);
  client.send_tick({number_, lane.state, events}, options_.max_queued_bytes);
  recorder_.sent(client, &lane.view_changes, lane.sizes, events_, lane.events);
}

const std::string& Dispatch::shared_state(Lane& lane) {
  const std::scoped_lock lock(shared_mutex_);
  if (!std::exchange(has_shared_state_, true)) {
    lane.encoder.log_to(nullptr);
    lane.encoder.add_everything();
    lane.encoder.finish(shared_state_, recorder_.is_active() ? &shared_sizes_ : nullptr);
  }
  return shared_state_;
}

}  // namespace mayfly::detail
