#include "room_host_core.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <future>

#include "base/printable.h"
#include "cluster/nats_connection.h"
#include "cluster/public_url.h"
#include "hosting/seeding.h"
#include "net/conditioner.h"
#include "platform/signals.h"
#include "room_checks.h"
#include "store/postgres_url.h"

namespace mayfly::detail {
namespace {

/// Rooms that are due within this time of each other share one poll and one wake-up.
constexpr Duration batch_period = std::chrono::milliseconds{2};
/// How long a host that is stopping tries to save its rooms while the store is down.
constexpr Duration longest_last_save = std::chrono::seconds{10};

/// The rooms then share one model.
Schema with_precision(const Schema& schema, double position_precision) {
  return SchemaAccess::with_model(schema, SchemaAccess::model(schema)->with_position_precision(position_precision));
}

}  // namespace

RoomHostCore::RoomHostCore(const Schema& schema, std::vector<RoomType> types, HostingOptions options,
                           std::unique_ptr<Network> network, std::shared_ptr<const Clock> virtual_clock)
    : options_(checked_for_rooms(std::move(options))),
      logger_(*options_.server.logger),
      network_(with_conditions(std::move(network), options_.server.link_conditions)),
      context_(new RoomContext{with_precision(schema, options_.server.position_precision),
                               options_for_rooms(options_.server), checked_types(std::move(types)),
                               std::move(virtual_clock)}),
      matchmaker_(context_->types, *network_, options_.server, options_.rooms, *this),
      acceptor_(*network_, options_.server, matchmaker_, context_->mailbox,
                [this](const LocalRoom& room, RoutedConnection connection) {
                  runners_.at(room.id)->hand_over(std::move(connection));
                  room_woken(room.id);
                }),
      listener_(*network_, options_.server, logger_,
                [this](const IncomingLink& link) { acceptor_.handshakes().accept(link); }),
      url_(options_.server.url),
      scheduler_(context_->virtual_clock ? 0 : options_.rooms.threads,
                 [mailbox = context_->mailbox] { mailbox->wake(); }) {
  context_->observer = this;
}

RoomHostCore::~RoomHostCore() {
  if (is_listening_) {
    begin_stopping();
    if (context_->virtual_clock) context_->give_up_saving_at = TimePoint::min();
    for (TimePoint due = turn(); !has_stopped(); due = turn()) wait_until(due);
  }
  mailbox_.close();
}

void RoomHostCore::set_metrics(std::shared_ptr<MetricRegistry> registry) {
  context_->metrics = std::move(registry);
  acceptor_.handshakes().set_monitor(&metrics_.emplace(context_->metrics, std::nullopt));
  room_metrics_.emplace(*context_->metrics, context_->types);
}

Result<> RoomHostCore::listen() {
  if (is_listening_) return {};
  const bool has_cluster = !options_.rooms.cluster.url.empty();
  if (has_cluster && !is_postgres_url(options_.store.file))
    return Error{ErrorCode::InvalidArgument,
                 "a cluster claims its rooms' names in PostgreSQL, so it needs --store postgresql://..."};
  if (Result<> read = read_seeds(); !read) return read;
  if (Result<> loaded = acceptor_.authenticator().load_keys(); !loaded) return loaded;
  try {
    if (!options_.store.file.empty() && !context_->store)
      context_->store =
          std::make_shared<SharedStore>(options_.store, SchemaAccess::model(context_->schema), options_.server.logger);
  } catch (const StoreError& failure) {
    return failure.error();
  }
  const Result<std::string> url = listener_.open(url_);
  if (!url) return url.error();
  context_->options.url = *url;
  if (Result<> joined = has_cluster ? join_cluster() : Result<>(); !joined) {
    listener_.close();
    return joined;
  }
  if (const int signal = options_.server.capture.save_signal; signal != 0) {
    save_signal_ = network_->watch_signals({&signal, 1}, [this] {
      for (const auto& [id, runner] : runners_) {
        runner->save_flight_recording();
        scheduler_.wake(runner);
      }
    });
  }
  url_ = *url;
  is_listening_ = true;
  logger_.info("listening on {}", url_);
  return {};
}

Result<> RoomHostCore::read_seeds() {
  std::map<std::string, std::shared_ptr<const WorldSeed>> by_file{{"", std::make_shared<WorldSeed>()}};
  for (const RoomType& type : context_->types) {
    const std::string& file = type.world_file.empty() ? options_.world_file : type.world_file;
    if (!by_file.contains(file)) {
      // Loading it once finds the faults that only a world can, such as a cycle of parents.
      Server trial(context_->schema, {.logger = options_.server.logger});
      if (Result<> loaded = load_world(file, trial); !loaded) return loaded;
      Result<WorldSeed> seed = WorldSeed::read(file, SchemaAccess::model(context_->schema));
      if (!seed) return seed.error();
      by_file[file] = std::make_shared<WorldSeed>(std::move(*seed));
    }
    seeds_[type.name] = by_file.at(file);
  }
  return {};
}

Result<> RoomHostCore::join_cluster() {
  const ClusterOptions& cluster = options_.rooms.cluster;
  const ClusterMember::Identity identity{context_->store->fleet_id(), context_->store->registry().host(),
                                         cluster.public_url.empty() ? context_->options.url : cluster.public_url};
  if (Result<> usable = check_public_url(identity.public_url); !usable) return usable;
  const auto on_message = [this](std::string bytes) {
    mailbox_.post([this, bytes = std::move(bytes)] {
      if (cluster_) cluster_->receive(bytes);
    });
  };
  Result<std::unique_ptr<MessageBus>> bus =
      connect_to_nats(cluster, options_.server.allow_insecure, ClusterMember::subjects_of(identity), on_message);
  if (!bus) return bus.error();
  bus_ = std::move(*bus);
  cluster_.emplace(identity, *bus_, matchmaker_, *network_, logger_);
  return {};
}

Result<> RoomHostCore::run(const std::function<void()>& on_turn) {
  std::array<Registration, 2> signals;
  if (options_.server.handle_signals) {
    signals = {
        network_->watch_signals(stop_signals, [this] { is_draining() ? stop() : drain(); }),
        network_->watch_signals(reload_signals(), [this] { mailbox_.post([this] { std::ignore = reload_keys(); }); })};
  }
  if (Result<> listening = listen(); !listening) return listening;
  for (TimePoint due = turn(); !has_stopped(); due = turn()) {
    if (on_turn) on_turn();
    wait_until(due);
  }
  return outcome_;
}

TimePoint RoomHostCore::turn() {
  mailbox_.run_posted();
  acceptor_.handshakes().pump();
  const TimePoint due = matchmaker_.update();
  if (cluster_) cluster_->update();
  const TimePoint now = network_->now();
  if (now >= next_check_) {
    next_check_ = now + keep_alive_period;
    give_up_hung_rooms();
    // Rooms add to the traffic under the shared lock.
    if (const std::scoped_lock lock(*context_->poll_lock); metrics_)
      room_metrics_->update(rooms(), network_->total_traffic());
  }
  if (stop_at_ && (now >= *stop_at_ || rooms().occupant_count() == 0)) begin_stopping();

  const bool is_batch_due = context_->virtual_clock || now >= dispatched_at_ + batch_period;
  if (is_batch_due && (scheduler_.next_due() <= now || scheduler_.is_busy())) dispatched_at_ = now;
  // Between batches it only collects the rooms that have finished, and starts those that were woken.
  scheduler_.dispatch(is_batch_due ? now : dispatched_at_);
  if (acceptor_.handshakes().is_busy()) return now;
  return std::min({due, next_check_,
                   scheduler_.is_busy() ? dispatched_at_ + batch_period
                                        : std::max(scheduler_.next_due(), dispatched_at_ + batch_period)});
}

void RoomHostCore::wait_until(TimePoint due) {
  // Rooms that are running need the links. And with rooms about to run, waking for each packet would gain nothing.
  const bool may_block = context_->virtual_clock || (!scheduler_.is_busy() && due > network_->now() + batch_period);
  if (!may_block) mailbox_.sleep_until(due);
  const std::scoped_lock lock(*context_->poll_lock);
  may_block ? mailbox_.poll_until(*network_, due) : network_->poll();
}

void RoomHostCore::start(const LocalRoom& room, std::optional<std::set<std::string>> known_rooms) {
  if (!context_->store) return mailbox_.post([this, id = room.id] { launch(id, RoomStart{}); });
  const RoomType& type = *room.type;
  RoomClaim claim{room.info.name,
                  seeds_.at(type.name),
                  type.name,
                  /*has_fixed_name=*/!type.fixed_names.empty(),
                  /*is_open=*/cluster_ && room.info.code.empty(),
                  std::move(known_rooms)};
  const auto posted = std::make_shared<std::promise<void>>();
  context_->store->claim(std::move(claim),
                         [this, mailbox = context_->mailbox, id = room.id, posted](Result<RoomStart> start) {
                           mailbox->post([this, id, start = std::make_shared<Result<RoomStart>>(std::move(start))] {
                             launch(id, std::move(*start));
                           });
                           posted->set_value();
                         });
  if (context_->virtual_clock) posted->get_future().wait();
}

void RoomHostCore::launch(std::uint64_t room, Result<RoomStart> start) {
  const LocalRoom& claimed = *rooms().find(room);
  if (!start) {
    logger_.error("the room {} was not started: {}", printable(claimed.info.name), start.error().message);
    return matchmaker_.note_ended(room, Disconnected{DisconnectReason::Unavailable, "the host's store has failed"});
  }
  if (is_stopping_) return matchmaker_.note_ended(room, server_shut_down());
  if (start->conflict == RoomStart::Conflict::OtherType) {
    return matchmaker_.note_ended(
        room, Disconnected{DisconnectReason::Refused,
                           "the name '" + printable(claimed.info.name) + "' belongs to a room of another type"});
  }
  if (start->conflict != RoomStart::Conflict::None) return matchmaker_.note_ended(room);
  RoomInfo info = claimed.info;
  info.taken = 0;
  runners_[room] = std::make_shared<RoomRunner>(context_, room, *claimed.type, std::move(info),
                                                seeds_.at(claimed.type->name), std::move(*start));
  if (hung_names_.contains(claimed.info.name)) runners_[room]->avoid_earlier_capture();
  matchmaker_.note_claimed(room);
  room_woken(room);
}

void RoomHostCore::close(const LocalRoom& room) {
  runners_.at(room.id)->close(
      is_draining() ? Disconnected{DisconnectReason::ServerShutDown, "the server shut down at its operator's request"}
                    : room_closed());
  room_woken(room.id);
}

void RoomHostCore::room_opened(std::uint64_t room) {
  if (!runners_.contains(room)) return;
  const LocalRoom& opened = *rooms().find(room);
  logger_.info("the room {} of the type {} has started", printable(opened.info.name), printable(opened.info.type));
  if (room_metrics_) room_metrics_->count_start(opened.info.type);
  matchmaker_.note_opened(room);
}

void RoomHostCore::room_changed(std::uint64_t room, const RoomInfo& info) {
  matchmaker_.note_changed(room, info.properties, info.is_locked);
}

void RoomHostCore::room_ended(std::uint64_t room, const Disconnected& why, const Result<>& saved) {
  if (!runners_.contains(room)) return;
  if (is_stopping_ && outcome_) outcome_ = saved;
  const RoomInfo& info = rooms().find(room)->info;
  logger_.info("the room {} has ended", printable(info.name));
  if (room_metrics_)
    room_metrics_->count_end(info.type, why.reason == DisconnectReason::RoomFailed || !saved ? "failed" : "closed");
  remove(room, why);
}

void RoomHostCore::room_woken(std::uint64_t room) {
  if (const auto runner = runners_.find(room); runner != runners_.end()) scheduler_.wake(runner->second);
}

void RoomHostCore::give_up_hung_rooms() {
  for (const std::shared_ptr<RoomScheduler::Task>& task : scheduler_.find_slow(options_.rooms.hang_limit)) {
    const std::uint64_t room = static_cast<const RoomRunner&>(*task).id();
    const RoomInfo& info = rooms().find(room)->info;
    logger_.error("the room {} has hung for {} s, and is given up; its thread and its memory stay in use",
                  printable(info.name), Seconds(options_.rooms.hang_limit).count());
    hung_names_.insert(info.name);
    if (room_metrics_) room_metrics_->count_end(info.type, "hung");
    remove(room, room_failed());
  }
}

void RoomHostCore::remove(std::uint64_t room, const Disconnected& why) {
  const std::shared_ptr<RoomRunner> runner = std::move(runners_.extract(room).mapped());
  scheduler_.remove(*runner);
  runner->abandon(why, *network_);
  matchmaker_.note_ended(room, why);
}

void RoomHostCore::drain() {
  mailbox_.post([this] { begin_draining(); });
}

void RoomHostCore::stop() {
  mailbox_.post([this] { begin_stopping(); });
}

void RoomHostCore::begin_draining() {
  if (is_draining()) return;
  matchmaker_.drain();
  stop_at_ = network_->now() + options_.drain_time;
  if (options_.drain_time > Duration::zero())
    logger_.info("draining for up to {} s; another signal stops the host at once",
                 Seconds(options_.drain_time).count());
  for (const auto& [id, runner] : runners_) {
    runner->drain();
    scheduler_.wake(runner);
  }
}

void RoomHostCore::begin_stopping() {
  if (std::exchange(is_stopping_, true)) return;
  logger_.info("shutting down");
  matchmaker_.drain();
  context_->give_up_saving_at = network_->now() + longest_last_save;
  if (const std::scoped_lock lock(*context_->poll_lock); is_listening_) listener_.close();
  acceptor_.close(server_shut_down());
  for (const auto& [id, runner] : runners_) {
    matchmaker_.note_closing(id);
    close(*rooms().find(id));
  }
}

Result<> RoomHostCore::reload_keys() {
  // Replacing a certificate touches the sockets that the rooms' links share.
  const std::scoped_lock lock(*context_->poll_lock);
  return detail::reload_keys(listener_, acceptor_.authenticator(), logger_);
}

Server* RoomHostCore::server_of(const std::string& room) {
  const LocalRoom* found = rooms().find(room);
  return found != nullptr && runners_.contains(found->id) ? runners_.at(found->id)->server() : nullptr;
}

}  // namespace mayfly::detail
