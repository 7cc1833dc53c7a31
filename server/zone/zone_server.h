#pragma once

#include <memory>
#include <optional>

#include "arrivals.h"
#include "departures.h"
#include "join_world.h"
#include "membership.h"
#include "request_forwarder.h"
#include "tick_pacer.h"
#include "want_tracker.h"
#include "work_runner.h"

namespace mayfly::detail {

/// One server of a shared world. It calls its parts in the order of docs/cells-design.md.
class ZoneServer final : public Zone, public WorldMember {
 public:
  struct Start {
    WorldServices services;
    std::unique_ptr<MessageBus> bus;
    std::shared_ptr<Inbox> inbox;
    std::shared_ptr<RoomLease> lease;
    LeasedStore& store;
    ServerId id;
    bool starts_world;
    WorldState state;
  };

  ZoneServer(Server& server, const CellOptions& options, Start start);
  ZoneServer(const ZoneServer&) = delete;
  ZoneServer& operator=(const ZoneServer&) = delete;
  ~ZoneServer() override;

  void advance_time(Seconds /*elapsed*/) override { pacer_.begin_step(); }
  [[nodiscard]] bool is_frame_due() override { return pacer_.is_due(); }
  [[nodiscard]] double alpha() const override { return 0; }
  [[nodiscard]] std::uint64_t next_tick() override { return pacer_.next(); }
  [[nodiscard]] Duration time_to_next_tick() const override { return pacer_.time_to_next(); }

  void receive(TimePoint now) override;
  [[nodiscard]] bool forward(RemotePeer& client, const wire::PeerFrame& frame, TimePoint /*now*/) override {
    return frames_.forward(client, frame);
  }
  void begin_frame(TimePoint now) override;
  void send(TimePoint now) override;
  void await_neighbours(bool may_wait) override;
  void end_tick(TimePoint now) override;
  void poll() override;

  [[nodiscard]] LinkStats link_stats_of(PeerId client) const override {
    return directory_.proxy_of(client)->link_stats;
  }
  void set_attributes(PeerId client, const std::vector<std::string>& attributes) override;
  void set_interest(PeerId client, const Interest& interest, std::uint64_t anchor) override;
  void set_budget(PeerId client, std::size_t bytes_per_tick) override;

  [[nodiscard]] ServerId id() const override { return self_.id; }
  void set_url(std::string url) override { self_.url = std::move(url); }
  void drain() override;
  [[nodiscard]] bool is_drained() const override;
  void send_clients_away() override;
  [[nodiscard]] bool has_lost_lease() const override { return has_lost_lease_; }
  [[nodiscard]] ZoneFigures figures() override;

 private:
  // The tick, in zone_server.cpp.
  /// Returns whether any had come.
  bool read_packets();
  void handle(ServerLink& link, const zone::Batch& batch);
  void run_work(ServerLink& link, TimePoint now);
  void forward_waiting(bool may_apply);
  void record_scenery();

  // The heartbeat, in zone_server_members.cpp.
  Report report();
  void note_state(WorldState state);
  /// Changes the world, so it waits for the start of a tick.
  void apply_state(TimePoint now);
  void update_links();
  void resign_if_cut_off(TimePoint now);
  void redirect_demands();
  [[nodiscard]] std::string list_other_urls() const;

  Acceptor& acceptor_;
  Start start_;
  Member self_;
  Timeline timeline_;
  TickPacer pacer_;
  ServerLinks links_;
  ZoneContext context_;
  std::shared_ptr<TransferLog> log_;

  ClientDirectory directory_{context_};
  EntityCopier copier_{context_};
  Subscriptions subscriptions_{context_};
  WantTracker wants_{context_};
  BorderSender sender_{context_, subscriptions_, copier_};
  EntityFinder finder_{context_};
  Claims claims_;
  Gatherer gatherer_{context_, finder_, claims_};
  FrameForwarder frames_{context_, directory_};
  RequestForwarder requests_{context_, directory_, frames_, finder_, gatherer_};
  WorkRunner work_{context_, directory_};
  BorderReceiver receiver_;
  Arrivals arrivals_{context_, start_.store, *log_, directory_, copier_, sender_};
  Departures departures_{
      {context_, start_.store, *log_, claims_, directory_, subscriptions_, copier_, sender_, receiver_}};
  Membership membership_;

  std::optional<WorldState> next_state_;
  /// Where clients are to go if this server dies.
  std::string other_urls_;
  bool is_in_tick_ = false;
  bool has_ticked_ = false;
  bool has_recorded_scenery_ = !start_.starts_world;
  bool has_lost_lease_ = false;
  TimePoint next_loads_{};
  /// When it last had a connection to the bus, and when it last had cells.
  TimePoint had_bus_at_;
  TimePoint had_cells_at_;
};

}  // namespace mayfly::detail
