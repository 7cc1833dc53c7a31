#include "room_runner.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <utility>

#include "base/error_exception.h"
#include "base/printable.h"
#include "capture_name.h"
#include "room/room.h"
#include "server/server_access.h"
#include "shared_store/open_store.h"

namespace mayfly::detail {
namespace {

constexpr Duration save_retry_period = std::chrono::milliseconds{250};

void require(const Result<>& result) {
  if (!result) throw ErrorException(result.error());
}

}  // namespace

RoomRunner::RoomRunner(std::shared_ptr<RoomContext> context, std::uint64_t id, const RoomType& type, RoomInfo info,
                       std::shared_ptr<const WorldSeed> seed, RoomStart start)
    : context_(std::move(context)),
      id_(id),
      type_(type),
      info_(std::move(info)),
      seed_(std::move(seed)),
      start_(std::move(start)),
      lease_(start_.lease),
      logger_(context_->options.logger->clone("room " + printable(info_.name))) {}

// Only a room that was given up, and has come back since, still has its server.
RoomRunner::~RoomRunner() {
  if (server_ && phase_ != Phase::Saving) fail("it has returned from a step that had hung");
}

template <class Change>
void RoomRunner::order(Change change) {
  const std::scoped_lock lock(mutex_);
  change(orders_);
  has_orders_ = true;
}

template <class Call>
void RoomRunner::tell(Call call) const {
  context_->mailbox->post([observer = context_->observer, id = id_, call = std::move(call)] { call(*observer, id); });
}

void RoomRunner::hand_over(RoutedConnection connection) {
  const auto link = std::make_shared<RoomLink>(std::move(connection.link), context_->poll_lock);
  if (links_.size() == links_.capacity())
    std::erase_if(links_, [](const std::weak_ptr<RoomLink>& each) { return each.expired(); });
  links_.push_back(link);
  connection.link = link;
  order([&connection](Orders& orders) { orders.connections.push_back(std::move(connection)); });
}

void RoomRunner::close(const Disconnected& why) {
  order([&why](Orders& orders) { orders.close = why; });
}

void RoomRunner::drain() {
  order([](Orders& orders) { orders.drains = true; });
}

void RoomRunner::save_flight_recording() {
  order([](Orders& orders) { orders.saves_flight_recording = true; });
}

void RoomRunner::abandon(const Disconnected& why, const Clock& clock) {
  if (lease_) lease_->end();
  // A link's destructor takes the shared lock, so these must outlive the exclusive one.
  std::vector<std::shared_ptr<RoomLink>> links;
  for (const std::weak_ptr<RoomLink>& link : std::exchange(links_, {})) links.push_back(link.lock());
  std::erase(links, nullptr);
  const std::scoped_lock lock(*context_->poll_lock);
  for (const std::shared_ptr<RoomLink>& link : links) link->revoke(why, clock);
}

TimePoint RoomRunner::step() {
  try {
    if (phase_ == Phase::New) start();
    if (phase_ == Phase::Running) {
      const TimePoint due = run();
      if (phase_ == Phase::Running) return due;
    }
  } catch (const ErrorException& failure) {
    fail(failure.what());
  } catch (...) {
    fail("it threw: " + describe_exception());
  }
  return phase_ == Phase::Saving ? save() : TimePoint::max();
}

void RoomRunner::start() {
  ServerOptions options = context_->options;
  options.room = info_;
  options.logger = logger_;
  if (type_.tick_rate != 0) options.loop.frames_per_second = type_.tick_rate;
  options.capture.file = capture_name_for(options.capture.file, info_.name, avoids_earlier_capture_);

  const auto wake = [mailbox = context_->mailbox, observer = context_->observer, id = id_] {
    mailbox->post([observer, id] { observer->room_woken(id); });
  };
  auto network = std::make_unique<RoomNetwork>(context_->virtual_clock, context_->poll_lock, wake);
  network_ = network.get();
  server_ = ServerAccess::make_room(context_->schema, std::move(options), std::move(network),
                                    {.on_change = [this] { has_changed_ = true; },
                                     .share_buffers = [this](std::size_t own) { return share_buffers(own); }});
  if (context_->metrics) metrics_.emplace(context_->metrics, type_.name).watch(*server_);

  if (lease_) {
    lease_->listen(wake);
    store_ = &attach_store(*server_, context_->store, std::exchange(start_, {}));
    if (metrics_) metrics_->watch(*store_);
  } else {
    for (const WorldSeed::Entity& entity : seed_->entities) {
      if (const Result<Entity> spawned = server_->world().spawn_from(entity.values, {entity.id}); !spawned)
        require(spawned.error());
    }
  }
  if (type_.set_up) type_.set_up(*server_);
  if (ServerAccess::take_stop_request(*server_)) {
    const std::optional<Disconnected>& given = ServerAccess::acceptor(*server_).refusal();
    end_ = {DisconnectReason::Refused, given ? given->message : "the game has refused to start that room"};
    server_->scene().remove_all_systems();
    return tear_down();
  }
  require(server_->listen());
  phase_ = Phase::Running;
  report_changes();
  tell([](RoomObserver& observer, std::uint64_t id) { observer.room_opened(id); });
}

void RoomRunner::follow_orders() {
  Orders orders;
  if (const std::scoped_lock lock(mutex_); has_orders_.exchange(false)) std::swap(orders, orders_);
  Room& room = ServerAccess::room(*server_);
  for (RoutedConnection& connection : orders.connections) {
    network_->add(std::static_pointer_cast<RoomLink>(connection.link));
    room.acceptor().accept(std::move(connection));
  }
  if (orders.drains) room.acceptor().note_draining();
  if (orders.saves_flight_recording) room.processor().recorder().handle_save_signal();
  if (orders.close && !room.acceptor().refusal()) room.acceptor().refuse_new_clients(*orders.close);
  is_closing_ = is_closing_ || orders.close;
}

TimePoint RoomRunner::run() {
  if (has_orders_) follow_orders();
  Room& room = ServerAccess::room(*server_);
  Loop& loop = room.scene().loop();
  if (!is_closing_) room.scene().step();
  if (is_closing_ || ServerAccess::take_stop_request(*server_)) room.close();
  report_changes();
  if (!room.is_open()) {
    tell([](RoomObserver& observer, std::uint64_t id) { observer.room_closing(id); });
    // Run one more frame, so that systems see each client's Disconnected.
    LoopAccess::force_frame(loop);
    room.scene().step();
    room.scene().remove_all_systems();
    tear_down();
    return {};
  }
  if (!type_.ticks_when_empty && !room.acceptor().has_connections() && room.processor().is_idle()) {
    // Frees the links of the clients that have left.
    network_->poll();
    return TimePoint::max();
  }
  return network_->now() + std::min(loop.time_to_next_step(loop.now()), keep_alive_period);
}

void RoomRunner::report_changes() {
  const bool is_locked = server_->room().is_locked || ServerAccess::acceptor(*server_).refusal();
  if (!std::exchange(has_changed_, false) && is_locked == info_.is_locked) return;
  info_ = server_->room();
  info_.is_locked = is_locked;
  tell([info = info_](RoomObserver& observer, std::uint64_t id) { observer.room_changed(id, info); });
}

void RoomRunner::fail(const std::string& cause) {
  logger_->error("the room has failed: {}", cause);
  end_ = room_failed();
  tell([](RoomObserver& observer, std::uint64_t id) { observer.room_closing(id); });
  if (server_) ServerAccess::room(*server_).abort(end_);
  while (server_) {
    try {
      server_->scene().remove_all_systems();
      break;
    } catch (...) {
      logger_->error("a system's teardown threw: {}", describe_exception());
    }
  }
  tear_down();
}

void RoomRunner::tear_down() {
  phase_ = Phase::Saving;
  if (server_) ServerAccess::processor(*server_).gather_last_changes(network_->now());
}

TimePoint RoomRunner::save() {
  Result<> saved;
  if (store_ != nullptr && !store_->try_to_finish()) {
    const TimePoint now = network_->now();
    if (!lease_->is_lost() && now < context_->give_up_saving_at.load()) return now + save_retry_period;
    saved = store_->finish();
  }
  if (const Result<> captured = server_ ? server_->capture().stop() : Result<>(); saved) saved = captured;
  server_.reset();
  metrics_.reset();
  share_buffers(0);
  if (lease_) lease_->end();
  phase_ = Phase::Ended;
  tell([why = end_, saved](RoomObserver& observer, std::uint64_t id) { observer.room_ended(id, why, saved); });
  return TimePoint::max();
}

std::size_t RoomRunner::share_buffers(std::size_t own) {
  // In steps, so that rooms rarely write to the same counter.
  constexpr std::size_t step = std::size_t{64} * 1024;
  const auto rounded = static_cast<std::int64_t>(own / step * step);
  if (rounded != buffered_bytes_) context_->buffered_bytes += rounded - std::exchange(buffered_bytes_, rounded);
  const std::size_t limit = context_->options.limits.max_buffered_bytes;
  const auto others = static_cast<std::size_t>(context_->buffered_bytes - rounded);
  // A room with little in its buffers is not the one to lose clients.
  return std::max(limit - std::min(limit, others), limit / 1024);
}

}  // namespace mayfly::detail
