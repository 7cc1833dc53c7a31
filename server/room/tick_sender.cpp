#include "tick_sender.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

namespace mayfly::detail {

TickSender::TickSender(TickContext& context, const PeerTable& peers, EventLog& events, ServerRecorder& recorder,
                       const ServerOptions& options)
    : context_(context),
      peer_table_(peers),
      events_(events),
      recorder_(recorder),
      options_(options),
      threads_(options.send_threads) {
  while (std::ssize(scratches_) < options.send_threads)
    scratches_.emplace_back(context.changes, context.journal.replica().tables().size());
}

void TickSender::send(std::span<const std::unique_ptr<RemotePeer>> clients, std::uint64_t tick, TimePoint now) {
  wire::Tick header;
  header.set_number(tick);
  std::ignore = header.SerializeToString(&number_);
  has_shared_state_ = false;
  context_.tick = tick;
  context_.now = now;
  prepare(clients);

  sort_clients(clients);
  send_to_all();
  if (wants_sizes()) report_tick(now);

  if (context_.index) context_.index->end_tick(context_.journal);
  context_.changes.clear();
  events_.clear();
  context_.journal.end_tick();
}

void TickSender::prepare(std::span<const std::unique_ptr<RemotePeer>> clients) {
  context_.changes.encode();
  context_.interests.update();
  context_.access_control.refresh();
  if (context_.index) context_.index->update(context_.changes);

  const std::set<PeerId> changed = context_.interests.take_changes();
  std::size_t catching_up = 0;
  bool is_any_local = false;
  for (const auto& client : clients) {
    View& view = client->view();
    if (changed.contains(client->id())) view.set_interest(context_.interests.interest_of(client->id()));
    if (!context_.index && view.filter().has_shapes()) {
      context_.index.emplace(context_.journal.replica(), context_.locator, context_.cell_size);
    }
    is_any_local = is_any_local || view.filter().is_local();
    catching_up += view.is_catching_up() && !client->is_behind() ? 1 : 0;
  }
  constexpr std::size_t least_pace = 16;
  const auto in_all =
      static_cast<std::size_t>(static_cast<double>(options_.catch_up_rate) / options_.loop.frames_per_second);
  context_.pace = std::max(least_pace, in_all / std::max<std::size_t>(catching_up, 1));
  if (is_any_local) recheck_written_entities();
}

void TickSender::recheck_written_entities() {
  for (const std::uint32_t slot : context_.journal.touched()) {
    context_.journal.each_row(slot, [&](RowRef row) {
      const auto writer = peer_table_.find(context_.journal.replica().info(row).writer);
      if (writer != peer_table_.end() && writer->first != PeerId::Server)
        static_cast<RemotePeer*>(writer->second)->view().reconsider(slot);
    });
  }
}

// Sorts by location: nearby clients see the same entities, which then stay in the cache.
void TickSender::sort_clients(std::span<const std::unique_ptr<RemotePeer>> clients) {
  send_order_.clear();
  for (const auto& client : clients) {
    send_order_.emplace_back(context_.index ? context_.index->order_of(client->view().filter().focus()) : 0,
                             client.get());
  }
  if (context_.index) std::ranges::sort(send_order_, {}, [](const auto& entry) { return entry.first; });
}

void TickSender::send_to_all() {
  // Clients differ in cost, so each thread takes the next when it is free.
  std::atomic<std::size_t> next = 0;
  threads_.run(std::min(scratches_.size(), send_order_.size()), [&](std::size_t scratch) {
    for (std::size_t index = next++; index < send_order_.size(); index = next++)
      send_to(*send_order_[index].second, scratches_[scratch]);
  });
}

void TickSender::send_to(RemotePeer& client, Scratch& scratch) {
  View& view = client.view();

  scratch.view_changes.clear();
  scratch.encoder.log_to(recorder_.is_active() ? &scratch.view_changes : nullptr);
  if (!view.begin_tick(client.is_behind(), client.has_datagrams(), scratch.encoder)) {
    client.send_tick({number_, shared_state(scratch), events_.gather(client, {}, scratch.events)},
                     options_.limits.max_queued_bytes);
    count(shared_sizes_, scratch);
    recorder_.sent(client, nullptr, scratch.events, scratch.client_tick);
    return;
  }
  const Reveal reveal = [&](std::uint32_t slot, std::uint32_t component) {
    return view.reveal(slot, component, scratch.encoder);
  };
  const std::string_view events = events_.gather(client, reveal, scratch.events);
  client.drop_hidden_messages(reveal);
  if (const std::optional<Journal::Stamp> since = client.oldest_answered()) view.flush_all(*since, scratch.encoder);
  view.end_tick(scratch.encoder, scratch.state, wants_sizes() ? &scratch.sizes : nullptr);
  client.queue_datagrams(wants_sizes() ? &scratch.sizes : nullptr);
  client.send_tick({number_, scratch.state, events}, options_.limits.max_queued_bytes);
  count(scratch.sizes, scratch);
  recorder_.sent(client, &scratch.view_changes, scratch.events, scratch.client_tick);
}

void TickSender::count(std::span<const TickEncoder::TableSize> sizes, Scratch& scratch) {
  if (!wants_sizes()) return;
  for (const auto [table, bytes] : sizes) scratch.bytes.add(table, bytes);
  if (scratch.events.is_all) {
    ++scratch.clients_with_all_events;
    return;
  }
  for (const std::uint32_t index : scratch.events.indexes) count(events_.entries()[index], 1, scratch.bytes);
}

void TickSender::count(const EventLog::Entry& event, std::size_t clients, ByteCounts& bytes) {
  const ComponentType& type = *context_.journal.replica().model().find_component(event.component);
  bytes.add(type.index, (event.end - event.begin) * clients);
}

void TickSender::report_tick(TimePoint now) {
  ByteCounts& total = scratches_.front().bytes;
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

const std::string& TickSender::shared_state(Scratch& scratch) {
  const std::scoped_lock lock(shared_mutex_);
  if (!std::exchange(has_shared_state_, true)) {
    scratch.encoder.log_to(nullptr);
    scratch.encoder.add_everything();
    scratch.encoder.finish(shared_state_, wants_sizes() ? &shared_sizes_ : nullptr);
  }
  return shared_state_;
}

}  // namespace mayfly::detail
