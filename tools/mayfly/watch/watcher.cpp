#include "watcher.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/printable.h"
#include "connector/outcome.h"
#include "net/conditioner.h"

namespace mayfly::tool {
namespace {

/// Bounds a step, so that a lagging watcher still handles signals and input.
constexpr int max_ticks_per_step = 16;
constexpr Duration prompt_period = std::chrono::milliseconds{20};

const Disconnected left = detail::client_left();

detail::SessionOptions watching(const ClientOptions& client) {
  detail::SessionOptions options = detail::session_options_of(client);
  options.feed = detail::Feed::Ticks;
  options.releases_authority = true;
  options.reconnect_for = {};
  return options;
}

}  // namespace

// The empty schema is compatible with any server.
Watcher::Watcher(std::unique_ptr<detail::Network> network, WatchOptions options, Printers printers)
    : options_(std::move(options)),
      printers_(std::move(printers)),
      connector_(detail::with_conditions(std::move(network), options_.client.link_conditions),
                 std::make_shared<const detail::SchemaModel>(""), watching(options_.client)) {
  Result<detail::Destination> destination = detail::Destination::make(options_.client.url, options_.client);
  if (!destination) {
    outcome_ = destination.error();
    return;
  }
  const auto lock = connector_.lock();
  connector_.connect(std::move(*destination), detail::credentials_of(options_.client));
}

Watcher::~Watcher() {
  const auto lock = connector_.lock();
  signals_.reset();
  if (detail::MessageStream* stream = connector_.stream()) stream->close(left);
}

void Watcher::step() {
  if (outcome_) return;
  std::unique_lock lock = connector_.lock();
  connector_.poll();
  if (!printer_ && session().connection().admission()) begin();
  if (outcome_) return;

  int count = 0;
  const auto on_changes = [&](const detail::ChangeSet& changes) {
    ++count;
    // Unlock, since printing can block indefinitely and heartbeats must continue.
    lock.unlock();
    print(changes);
    lock.lock();
    return Result<>();
  };
  session().receive({.on_changes = on_changes, .is_full = [&] { return is_done_ || count == max_ticks_per_step; }});
  is_behind_ = count == max_ticks_per_step;
  const bool has_ended = connector_.stream()->end().has_value();
  lock.unlock();

  if (is_done_ || has_ended) {
    leave();
  } else if (options_.ticks != 0 && count == 0) {
    prompt_tick();
  }
}

void Watcher::wait(Duration longest) {
  const auto lock = connector_.lock();
  if (!is_behind_) connector_.network().poll_until(now() + longest);
}

void Watcher::watch_signals(std::function<void()> on_signal) {
  const auto lock = connector_.lock();
  signals_ = connector_.network().watch_signals(detail::stop_signals, std::move(on_signal));
}

std::uint64_t Watcher::send(wire::PeerFrame frame) {
  const auto lock = connector_.lock();
  for (const wire::Request& request : frame.requests()) {
    session().requests().add(request.id(), {request.entity(), request.component(), request.command()});
    session().requests().set_deadline(request.id(), now() + std::chrono::milliseconds{request.timeout_ms()});
  }
  session().send(frame);
  last_sent_ = now();
  return session().replica()->held_rows().sent_frame();
}

void Watcher::pulse() {
  const auto lock = connector_.lock();
  session().pulse();
}

std::uint64_t Watcher::unapplied_frames() {
  const detail::HeldRows& held_rows = session().replica()->held_rows();
  return held_rows.sent_frame() - held_rows.applied_frame();
}

TimePoint Watcher::now() const { return connector_.network().now(); }

void Watcher::begin() {
  const detail::Admission& admission = *session().connection().admission();
  const Identity& identity = admission.identity;
  printer_ = std::make_unique<detail::TickPrinter>(
      admission.model->with_position_precision(admission.position_precision), identity, printers_.print);
  Result<detail::LineFilter> filter = filter_of(options_.lines, printer_->codec().names());
  if (!filter) {
    connector_.stream()->close(left);
    outcome_ = filter.error();
    return;
  }
  printer_->set_filter(std::move(*filter));
  for (const std::string& attribute : options_.attributes) {
    if (identity.has(attribute)) continue;
    printers_.print_error("the server did not grant '" + detail::printable(attribute) + "'; a server does with --dev");
  }
}

void Watcher::print(const detail::ChangeSet& changes) {
  if (changes.synchronized) synchronized_at_ = changes.tick;
  const std::uint64_t counted = options_.ticks != 0 && synchronized() ? changes.tick - synchronized_at_ + 1 : 0;
  is_done_ = counted != 0 && counted >= options_.ticks;
  if (counted > options_.ticks) return;
  printer_->print_changes(changes);
  if (on_changes) on_changes(changes);
}

// An idle server sends no ticks. Send an empty frame: the acknowledgement comes in a tick, which gives the tick number.
void Watcher::prompt_tick() {
  if (synchronized() && unapplied_frames() == 0 && now() - last_sent_ >= prompt_period) send({});
}

void Watcher::leave() {
  if (outcome_) return;
  std::unique_lock lock = connector_.lock();
  connector_.stream()->close(left);
  const Disconnected why = *connector_.stream()->end();
  lock.unlock();

  const bool was_connected = printer_ && printer_->tick() != 0;
  if (was_connected) {
    for (const auto& [id, request] : session().requests().all())
      printer_->print_response({id, request.target, CommandStatus::Disconnected, why.message});
    printer_->print_disconnected(why);
  }
  outcome_ = detail::outcome_of(why, was_connected, options_.client.url);
}

}  // namespace mayfly::tool
