#include "tick_sender.h"
#include "replication/each_client.h"

#include <algorithm>
#include <atomic>
#include <cmath>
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
  context.ticks_per_second = static_cast<std::uint32_t>(std::min(std::ceil(options.loop.frames_per_second), 1e6));
  context.tick_duration = Seconds{1 / options.loop.frames_per_second};
  while (std::ssize(scratches_) < options.send_threads)
    scratches_.emplace_back(context.changes, context.journal.replica().tables().size());
}

void TickSender::send(std::span<const std::unique_ptr<RemotePeer>> clients, std::uint64_t tick, TimePoint now) {
  wire::Tick header;
  header.set_number(tick);
  std::ignore = header.SerializeToString(&number_);
  shared_encoding_.reset();
  context_.tick = tick;
  context_.now = now;
  prepare(clients);

  sort_clients(clients);
  send_to_all();
  if (wants_sizes()) report_tick(now);

  if (context_.index) context_.index->end_tick();
  context_.public_rows.end_tick();
  context_.step_lengths.end_tick();
  context_.changes.clear();
  events_.clear();
}

void TickSender::prepare(std::span<const std::unique_ptr<RemotePeer>> clients) {
  context_.changes.encode();
  context_.interests.update();
  context_.access_control.refresh();
  context_.public_rows.update(/*may_hide=*/!context_.hides_nothing());
  if (context_.index) update_index(*context_.index);

  const std::set<PeerId> changed = context_.interests.take_changes();
  std::size_t catching_up = 0;
  bool is_any_local = false;
  for (const auto& client : clients) {
    View& view = client->view();
    if (changed.contains(client->id())) view.set_interest(context_.interests.interest_of(client->id()));
    context_.index.is_wanted = context_.index.is_wanted || view.filter().has_shapes();
    if (!context_.movement && client->has_datagrams())
      context_.movement.emplace(context_.changes, context_.tick, context_.now);
    is_any_local = is_any_local || view.filter().is_local();
    catching_up += view.is_catching_up() && !client->is_behind() ? 1 : 0;
  }
  if (context_.index.is_wanted && !context_.index)
    context_.index.emplace(context_.changes, context_.locator, context_.cell_size);
  if (context_.movement) context_.movement->update(context_.tick, context_.now);

  constexpr std::size_t least_pace = 16;
  const auto in_all =
      static_cast<std::size_t>(static_cast<double>(options_.catch_up_rate) / options_.loop.frames_per_second);
  context_.pace = std::max(least_pace, in_all / std::max<std::size_t>(catching_up, 1));
  if (is_any_local) recheck_written_entities();
}

void TickSender::update_index(SpatialIndex& index) {
  threads_.run(index.begin_update(scratches_.size()), [&index](std::size_t part) { index.step(part); });
  index.finish_update();
}

void TickSender::recheck_written_entities() {
  for (const std::uint32_t slot : context_.journal.touched()) {
    context_.journal.each_row(slot, [&](RowRef row) {
      const auto writer = peer_table_.find(context_.journal.replica().info(row).writer);
      RemotePeer* client = writer != peer_table_.end() ? writer->second->as_own_client() : nullptr;
      if (client != nullptr) client->view().reconsider(slot);
    });
  }
}

// Sorts by location: nearby clients see the same entities, which then stay in the cache.
void TickSender::sort_clients(std::span<const std::unique_ptr<RemotePeer>> clients) {
  send_order_.clear();
  sort_keys_.clear();
  for (const auto& client : clients) {
    if (context_.index)
      sort_keys_.emplace_back(context_.index->order_of(client->view().filter().focus()), client.get());
    if (!context_.index) send_order_.push_back(client.get());
  }
  std::ranges::sort(sort_keys_, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [key, client] : sort_keys_) send_order_.push_back(client);
}

// A system call evicts much of what encoding uses from the cache, so a run of clients is encoded before any is sent to.
// Runs differ in cost, so each thread takes the next when it is free.
void TickSender::send_to_all() {
  constexpr std::size_t longest_run = 32;
  const std::size_t thread_count = std::min(scratches_.size(), send_order_.size());
  const std::size_t run_length =
      thread_count > 1 ? std::clamp<std::size_t>(send_order_.size() / (4 * thread_count), 1, longest_run) : longest_run;
  std::atomic<std::size_t> next = 0;
  threads_.run(thread_count, [&](std::size_t scratch) {
    for (std::size_t first = next.fetch_add(run_length); first < send_order_.size();
         first = next.fetch_add(run_length)) {
      const auto run = std::span(send_order_).subspan(first, std::min(run_length, send_order_.size() - first));
      each_client(run, [&, index = std::size_t{0}](RemotePeer& client) mutable {
        if (++index + 1 < run.size()) run[index + 1]->view().prefetch_lists();
        if (index < run.size()) run[index]->view().prefetch_rows();
        client.stream().cork();
        client.stream().prefetch_output(512);

        send_to(client, scratches_[scratch]);
      });
      for (RemotePeer* client : run) client->stream().uncork();
    }
  });
}

void TickSender::send_to(RemotePeer& client, Scratch& scratch) {
  View& view = client.view();

  scratch.view_changes.clear();
  scratch.encoder.log_to(recorder_.is_active() ? &scratch.view_changes : nullptr);
  if (!view.begin_tick(client.is_behind(), client.lane_status(), scratch.datagrams, scratch.encoder)) {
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
  for (const HandlerChanges& changes : client.handlers_changes()) view.flush_changes(changes, scratch.encoder);
  view.end_tick(scratch.encoder, scratch.state, wants_sizes() ? &scratch.sizes : nullptr);
  client.queue_datagrams(wants_sizes() ? &scratch.sizes : nullptr);
  client.send_tick({number_, scratch.state.view(), events}, options_.limits.max_queued_bytes);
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

std::string_view TickSender::shared_state(Scratch& scratch) {
  shared_encoding_.run([&] {
    scratch.encoder.log_to(nullptr);
    scratch.encoder.add_everything();
    scratch.encoder.finish(shared_state_, wants_sizes() ? &shared_sizes_ : nullptr);
  });
  return shared_state_.view();
}

}  // namespace mayfly::detail
