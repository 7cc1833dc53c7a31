#include "room.h"

#include <tuple>

#include "base/random_id.h"
#include "base/then.h"
#include "log/logger.h"
#include "options/options_check.h"

namespace mayfly::detail {

template <class Work>
void Room::defer_closing(Work work) {
  defers_closing_ = true;
  run_then(work, [this] { defers_closing_ = false; });
}

Room::Room(const Schema& schema, ServerOptions options, const Clock& clock, Io io)
    : options_(checked(std::move(options))),
      logger_(logger_or_default(options_.logger)),
      model_(SchemaAccess::model(schema)),
      clock_(clock),
      io_(std::move(io)),
      session_id_(random_id()),
      scene_(SceneAccess::make(options_.loop, *this)),
      acceptor_(clock, options_, *model_, session_id_, *logger_),
      processor_(scene_, clock, schema, options_, session_id_, *logger_),
      inspectors_(processor_.recorder(), options_.limits, *logger_) {}

Result<> Room::open() {
  Result<> opened = acceptor_.open();
  if (opened && io_.on_open) opened = io_.on_open();
  if (opened) opened = processor_.recorder().follow_options();
  if (opened) return opened;
  if (io_.on_close) io_.on_close();
  acceptor_.close({});
  return opened;
}

void Room::close() {
  is_closing_ = true;
  if (!scene_.in_frame() && !defers_closing_) finish_closing();
}

void Room::abort(const Disconnected& why) {
  if (EntityStore* store = processor_.world_host().entity_store()) store->note_frame(/*is_finished=*/false);
  acceptor_.refuse_new_clients(why);
  if (is_open()) disconnect_clients();
}

void Room::shut_down() {
  EntityStore* store = processor_.world_host().entity_store();
  if (store != nullptr && std::uncaught_exceptions() > earlier_exceptions_) store->note_frame(/*is_finished=*/false);
  scene_.remove_all_systems();
  // Do not receive, since the objects that validators refer to may be destroyed by now.
  if (is_open()) {
    processor_.send_last(clock_.now());
    disconnect_clients();
  }
  // A failure has already been logged.
  std::ignore = processor_.finish_store(clock_.now());
}

void Room::advance_handshakes() {
  defer_closing([this] { acceptor_.pump(); });
  if (Zone* zone = processor_.zone()) zone->poll();
}

FramePacer* Room::pacer() {
  if (processor_.zone() != nullptr && is_open()) return processor_.zone();
  return driver_;
}

void Room::keep_alive() {
  defer_closing([this] { serve_links(); });
  if (is_closing_ && !scene_.in_frame()) finish_closing();
}

void Room::set_monitor(Monitor& monitor) {
  monitor_ = &monitor;
  system_timer_ = scene_.on<SystemTimed>([&monitor](const SystemTimed& timed) {
    if (timed.system.options().type == SystemType::Update) monitor.system_ran(timed.system.options().name, timed.time);
  });
  acceptor_.set_monitor(&monitor);
  processor_.set_monitor(&monitor);
}

void Room::set_driver(TickDriver& driver) {
  driver_ = &driver;
  processor_.recorder().tap(std::bind_front(&TickDriver::observe, &driver));
}

void Room::receive(Frame& frame) {
  if (monitor_ != nullptr) tick_started_ = std::chrono::steady_clock::now();
  defer_closing([&] {
    serve_links();
    for (PendingConnection& pending : acceptor_.take_ready_clients())
      processor_.admit(std::move(pending), clock_.now());
    if (driver_ != nullptr) frame.dt = driver_->feed(processor_);
    if (processor_.zone() != nullptr) frame.dt = scene_.loop().frame_duration();
    processor_.receive(capture::ServerTick::FRAME, frame.dt, clock_.now());
  });
}

void Room::send() {
  if (EntityStore* store = processor_.world_host().entity_store()) store->note_frame(!has_thrown_);
  has_thrown_ = false;
  end_tick();
  if (monitor_ != nullptr) {
    Monitor::Tick tick = processor_.count_peers();
    tick.time = std::chrono::steady_clock::now() - tick_started_;
    if (io_.traffic) tick.traffic = io_.traffic();
    monitor_->ticked(tick);
  }
  if (is_closing_) finish_closing();
}

void Room::serve_links() {
  if (io_.poll) io_.poll();
  processor_.recorder().poll();
  acceptor_.pump();
  for (PendingConnection& pending : acceptor_.take_ready_inspectors()) inspectors_.admit(std::move(pending));
  inspectors_.pump(clock_.now());
  processor_.keep_alive(clock_.now());
  buffered_bytes_ = acceptor_.bound_buffers(io_.share_buffers ? io_.share_buffers(buffered_bytes_)
                                                              : options_.limits.max_buffered_bytes);
}

void Room::end_tick() {
  if (driver_ != nullptr) driver_->before_sending();
  processor_.send(clock_.now());
}

// Runs a last tick without systems, to apply clients' last input and send the changes made since the last frame.
void Room::finish_closing() {
  if (is_open()) {
    defer_closing([this] {
      if (io_.poll) io_.poll();
      if (driver_ != nullptr) driver_->feed(processor_);
      processor_.receive(capture::ServerTick::CLOSING, {}, clock_.now());
    });
    end_tick();
    disconnect_clients();
  }
  is_closing_ = false;
}

void Room::disconnect_clients() {
  // A room host logs the ends of its rooms itself.
  if (!io_.share_buffers) logger_->info("shutting down");
  if (io_.on_close) io_.on_close();
  const Disconnected why = acceptor_.refusal().value_or(server_shut_down());
  acceptor_.close(why);
  processor_.disconnect_all(why);
  inspectors_.disconnect_all(why, clock_.now());
}

}  // namespace mayfly::detail
