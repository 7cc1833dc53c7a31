#include "dispatch.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

void Dispatch::send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now) {
  wire::Tick header;
  header.set_number(tick);
  header.SerializeToString(&number_);
  has_shared_state_ = false;
  survey_.now = now;
  prepare(clients);

  for (const auto& client : clients) send_to(*client);
  if (recorder_.is_active()) recorder_.sent_all({number_, shared_state()}, events_, now);

  if (survey_.index) survey_.index->end_tick(survey_.journal);
  survey_.changes.clear();
  events_.clear();
  survey_.journal.end_tick();
}

void Dispatch::prepare(std::span<const std::unique_ptr<Session>> clients) {
  survey_.changes.code();
  survey_.interests.update();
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

void Dispatch::send_to(Session& client) {
  View& view = client.view();
  const bool is_recorded = recorder_.is_active();
  view_changes_.clear();
  encoder_.log_to(is_recorded ? &view_changes_ : nullptr);
  if (!view.begin_tick(client.is_behind(), encoder_)) {
    client.send_tick({number_, shared_state(), events_.gather(client, {})}, options_.max_queued_bytes);
    recorder_.sent(client, nullptr, shared_sizes_, events_);
    return;
  }
  const Reveal reveal = [&](std::uint32_t slot, std::uint32_t component) {
    return view.reveal(slot, component, encoder_);
  };
  const std::string_view events = events_.gather(client, reveal);
  client.keep_news_that(reveal);
  if (const std::optional<Journal::Stamp> since = client.oldest_answered()) view.settle_all(*since, encoder_);
  view.end_tick(encoder_, own_state_, is_recorded ? &own_sizes_ : nullptr);
  client.send_tick({number_, own_state_, events}, options_.max_queued_bytes);
  recorder_.sent(client, &view_changes_, own_sizes_, events_);
}

const std::string& Dispatch::shared_state() {
  if (!std::exchange(has_shared_state_, true)) {
    encoder_.log_to(nullptr);
    encoder_.add_everything();
    encoder_.finish(shared_state_, recorder_.is_active() ? &shared_sizes_ : nullptr);
  }
  return shared_state_;
}

}  // namespace mayfly::detail
