#include "replay_server.h"

#include "log/logger.h"
#include "opening.h"
#include "protocol/identity.h"

namespace mayfly::tool {
namespace {

/// Each viewer has its own copy of the world.
constexpr std::size_t max_viewers = 64;

}  // namespace

ReplayServer::ReplayServer(detail::Network& network, ServerOptions options, Excerpt excerpt, double speed,
                           const Terminal& terminal)
    : network_(network), excerpt_(std::move(excerpt)), speed_(speed), options_(std::move(options)) {
  options_.logger = detail::logger_or_default(options_.logger);
  options_.resume_grace = {};
  options_.limits.max_connections = max_viewers;
  const auto playback = open_capture(excerpt_.file, {terminal.print, terminal.warn});
  file_ = playback->file();
  detail::ClientPlayback client_playback(*playback, excerpt_.client, excerpt_.from.value_or(0));
  require_overlap(excerpt_, client_playback.ticks());
  client_playback.seek_tick(excerpt_.from.value_or(1) - 1);
  warn_of_unknown_values(client_playback, terminal);
  capture::Joined joined;
  if (const auto state = client_playback.state(); state->connection() != nullptr) joined = state->connection()->joined;
  while (!joined.has_identity() && !client_playback.at_end()) joined = client_playback.next()->joined();

  // A game finds its player by identity, so give each viewer the recorded identity.
  options_.authenticate = [identity = detail::from_wire(joined.identity())](const JoinRequest& /*request*/) {
    return identity;
  };
  options_.position_precision = joined.position_precision();
  // Scale the tick rate by the replay speed, so that viewers' clocks stay in sync.
  if (joined.ticks_per_second() > 0) options_.loop.frames_per_second = joined.ticks_per_second() * speed_;
  model_ = detail::model_of(joined, *playback->model());
  if (!model_) playback->file().refuse("a connection's schema is not valid");
  acceptor_.emplace(network, options_, *model_, "", *options_.logger);
  listener_.emplace(network, options_, *options_.logger,
                    [this](const detail::IncomingLink& link) { acceptor_->accept(link); });
  const Result<std::string> listening = listener_->open(options_.url);
  if (!listening) throw detail::CaptureError(listening.error());
  if (const Result<> opened = acceptor_->open(); !opened) throw detail::CaptureError(opened.error());
  options_.url = *listening;
  options_.logger->info("playing {} on {}", playback->file().name(), options_.url);
}

ReplayServer::~ReplayServer() {
  const Disconnected why = detail::server_shut_down();
  acceptor_->close(why);
  for (const Viewer& viewer : viewers_) viewer.stream->close(why);
}

void ReplayServer::step() {
  network_.poll();
  acceptor_->pump();
  acceptor_->bound_buffers(options_.limits.max_buffered_bytes);
  for (detail::PendingConnection& pending : acceptor_->take_ready_clients()) {
    options_.logger->info("{} is watching", pending.stream->address());
    viewers_.emplace_back().stream = std::move(pending.stream);
  }
  for (const detail::PendingConnection& pending : acceptor_->take_ready_inspectors())
    pending.stream->close(DisconnectReason::Refused, "this is a replay: inspect its file");
  for (Viewer& viewer : viewers_) show(viewer);
  viewers_.remove_if([this](const Viewer& viewer) {
    if (viewer.stream->end())
      options_.logger->info("{} is gone: {}", viewer.stream->address(), viewer.stream->end()->message);
    return viewer.stream->end().has_value();
  });
}

void ReplayServer::show(Viewer& viewer) {
  try {
    viewer.stream->keep_alive(network_.now());
    if (!viewer.replay) viewer.replay.emplace(*file_, excerpt_, speed_, *viewer.stream, network_.now());
    viewer.replay->step(network_.now());
  } catch (const detail::CaptureError& failure) {
    options_.logger->error("{}", failure.what());
    viewer.stream->close(DisconnectReason::ProtocolError, "the capture cannot be played any further");
  }
}

}  // namespace mayfly::tool
