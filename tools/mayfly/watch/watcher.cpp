#include "watcher.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/printable.h"
#include "connector/connector.h"
#include "connector/outcome.h"
#include "net/conditioner.h"

namespace mayfly::tool {
namespace {

using detail::MessageKind;

/// A watcher that has fallen behind must still notice signals and input.
constexpr int max_ticks_per_step = 16;
constexpr Duration question_period = std::chrono::milliseconds{20};

const Disconnected left = detail::client_left();
const Disconnected malformed{DisconnectReason::ProtocolError, "the server sent a malformed tick"};

}  // namespace

// A schema with nothing in it is compatible with every other.
Watcher::Watcher(std::unique_ptr<detail::Network> network, WatchOptions options, Printers printers)
    : options_(std::move(options)),
      printers_(std::move(printers)),
      connector_(std::make_unique<detail::Connector>(
          detail::with_conditions(std::move(network), options_.client.link_conditions),
          std::make_shared<const detail::SchemaModel>(""))) {
  options_.client.reconnect_for = {};
  Result<detail::Destination> destination = detail::Destination::make(options_.client.url, options_.client);
  if (!destination) {
    outcome_ = destination.error();
    return;
  }
  const auto lock = connector_->lock();
  connector_->dial(std::move(*destination), options_.client);
}

Watcher::~Watcher() {
  const auto lock = connector_->lock();
  signals_.reset();
  if (detail::MessageStream* stream = connector_->stream()) stream->close(left);
}

void Watcher::step() {
  wire::Tick tick;
  int count = 0;
  // The lock is not held while printing, which blocks for as long as the reader likes.
  for (; count < max_ticks_per_step && !outcome_ && receive(tick); ++count) follow(tick);
  is_behind_ = count == max_ticks_per_step;
  if (outcome_) return;

  std::unique_lock lock = connector_->lock();
  const std::optional<Disconnected> reason = connector_->stream()->end();
  lock.unlock();
  if (reason) {
    end(*reason);
  } else if (options_.ticks != 0 && count == 0) {
    ask_for_the_time();
  }
}

void Watcher::wait(Duration longest) {
  const auto lock = connector_->lock();
  if (!is_behind_) connector_->network().poll_until(now() + longest);
}

void Watcher::leave() { end(left); }

void Watcher::watch_signals(std::function<void()> on_signal) {
  const auto lock = connector_->lock();
  signals_ = connector_->network().watch_signals(detail::stop_signals, std::move(on_signal));
}

std::uint64_t Watcher::send(wire::PeerFrame frame) {
  const auto lock = connector_->lock();
  for (wire::Request& request : *frame.mutable_requests()) {
    const TimePoint deadline = now() + std::chrono::milliseconds{request.timeout_ms()};
    request.set_deadline_ms(connector_->stream()->clocks().remote_ms(deadline));
  }
  connector_->stream()->send(MessageKind::PeerFrame, {frame.SerializeAsString()});
  last_sent_ = now();
  return ++sent_frame_;
}

void Watcher::pulse() {
  if (!printer_ || now() - last_sent_ < detail::pulse_period) return;
  const auto lock = connector_->lock();
  connector_->stream()->send(MessageKind::Pulse, {});
  last_sent_ = now();
}

TimePoint Watcher::now() const { return connector_->network().now(); }

bool Watcher::receive(wire::Tick& tick) {
  const auto lock = connector_->lock();
  connector_->pump();
  if (!connector_->admission()) return false;
  if (!printer_) begin();
  const std::optional<detail::WireMessage> message = connector_->stream()->receive();
  if (!message || message->parse(MessageKind::Tick, tick)) return message.has_value();
  connector_->stream()->close(malformed);
  return false;
}

void Watcher::begin() {
  const Identity& identity = connector_->admission()->identity;
  printer_ = std::make_unique<detail::TickPrinter>(connector_->admission()->model, identity, printers_.print);
  Result<detail::LineFilter> filter = filter_of(options_.lines, printer_->codec().names());
  if (!filter) {
    connector_->stream()->close(left);
    outcome_ = filter.error();
    return;
  }
  printer_->set_filter(std::move(*filter));
  for (const std::string& attribute : options_.attributes) {
    if (identity.has(attribute)) continue;
    printers_.print_error("the server did not grant '" + detail::printable(attribute) + "'; a server does with --dev");
  }
}

void Watcher::follow(const wire::Tick& tick) {
  const auto counted = [&] { return options_.ticks != 0 && synchronized() ? tick.number() - synchronized_at_ + 1 : 0; };
  if (counted() > options_.ticks) {
    leave();
    return;
  }
  if (tick.applied_frame() > sent_frame_ || !printer_->apply(tick)) {
    end(malformed);
    return;
  }
  applied_frame_ = std::max(applied_frame_, tick.applied_frame());
  if (tick.synchronized()) synchronized_at_ = tick.number();
  follow_authority(tick);
  if (on_tick) on_tick(tick);
  if (counted() != 0 && counted() == options_.ticks) leave();
}

void Watcher::follow_authority(const wire::Tick& tick) {
  wire::PeerFrame frame;
  for (const wire::AuthorityChange& change : tick.authority_changes()) {
    const std::optional<detail::RowRef> row = printer_->replica().find(change.entity(), change.component());
    if (!row) continue;
    const auto state = static_cast<Authority>(change.state());
    const std::uint64_t epoch =
        std::exchange(printer_->replica().info(*row).epoch, state == Authority::Authoritative ? change.epoch() : 0);
    if (state != Authority::LossImminent) continue;
    wire::Release& release = *frame.add_releases();
    release.set_entity(change.entity());
    release.set_component(change.component());
    release.set_epoch(epoch);
  }
  if (!frame.releases().empty()) send(std::move(frame));
}

// A server with nothing to say sends no tick, but it acknowledges even an empty frame in one, which has its number.
void Watcher::ask_for_the_time() {
  if (synchronized() && unapplied_frames() == 0 && now() - last_sent_ >= question_period) send({});
}

void Watcher::end(const Disconnected& reason) {
  if (outcome_) return;
  std::unique_lock lock = connector_->lock();
  connector_->stream()->close(reason);
  const Disconnected why = *connector_->stream()->end();
  lock.unlock();

  const bool was_connected = printer_ && printer_->tick() != 0;
  if (was_connected) printer_->disconnect(why);
  outcome_ = detail::outcome_of(why, was_connected, options_.client.url);
}

}  // namespace mayfly::tool
