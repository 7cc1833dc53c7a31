#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>

#include "base/once.h"
#include "byte_counts.h"
#include "mayfly/server_options.h"
#include "peers/monitor.h"
#include "replication/remote_peer.h"
#include "replication/tick_context.h"
#include "routing/event_log.h"
#include "server_recorder.h"
#include "thread_pool.h"

namespace mayfly::detail {

/// Ends a tick by sending each client its part of it.
///
/// Several threads may send at once. Meanwhile the TickContext, the replica and the events are read-only, and all other
/// state belongs to one client or one thread, or is behind a mutex.
class TickSender {
 public:
  TickSender(TickContext& context, const PeerTable& peers, EventLog& events, ServerRecorder& recorder,
             const ServerOptions& options);

  void send(std::span<const std::unique_ptr<RemotePeer>> clients, std::uint64_t tick, TimePoint now);

  void set_monitor(Monitor* monitor) { monitor_ = monitor; }

 private:
  /// Each thread has its own.
  struct Scratch {
    Scratch(const TickChanges& changes, std::size_t table_count) : encoder(changes), bytes(table_count) {}

    TickEncoder encoder;
    ByteWriter state;
    DatagramRowState::Outbox datagrams;
    EventLog::Selection events;
    // These are kept only for a capture or a monitor.
    TickEncoder::ViewChanges view_changes;
    std::vector<TickEncoder::TableSize> sizes;
    capture::ClientTick client_tick;
    ByteCounts bytes;
    std::size_t clients_with_all_events = 0;
  };

  void prepare(std::span<const std::unique_ptr<RemotePeer>> clients);
  void update_index(SpatialIndex& index);
  void recheck_written_entities();
  void sort_clients(std::span<const std::unique_ptr<RemotePeer>> clients);
  void send_to_all();
  void send_to(RemotePeer& client, Scratch& scratch);
  [[nodiscard]] bool wants_sizes() const { return recorder_.is_active() || monitor_ != nullptr; }
  void count(std::span<const TickEncoder::TableSize> sizes, Scratch& scratch);
  void count(const EventLog::Entry& event, std::size_t clients, ByteCounts& bytes);
  /// Adds up what the threads have counted, for the monitor and the capture.
  void report_tick(TimePoint now);
  /// The encoded changes to the whole world in this tick. They are encoded on first use.
  std::string_view shared_state(Scratch& scratch);

  TickContext& context_;
  const PeerTable& peer_table_;
  EventLog& events_;
  ServerRecorder& recorder_;
  const ServerOptions& options_;
  std::deque<Scratch> scratches_;
  ThreadPool threads_;
  /// Each client with its sort key.
  std::vector<std::pair<std::uint64_t, RemotePeer*>> sort_keys_;
  std::vector<RemotePeer*> send_order_;
  std::string number_;

  Once shared_encoding_;
  ByteWriter shared_state_;
  std::vector<TickEncoder::TableSize> shared_sizes_;

  Monitor* monitor_ = nullptr;
};

}  // namespace mayfly::detail
