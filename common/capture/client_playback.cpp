#include "client_playback.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "view_encoder.h"

namespace mayfly::detail {

ClientPlayback::ClientPlayback(Playback& playback, std::string_view client, std::uint64_t tick) : playback_(playback) {
  if (playback.header().is_clients() || !client.empty()) connection_ = &playback.connection(client, tick);
}

ClientPlayback ClientPlayback::to_play(Playback& playback, std::string_view client, std::uint64_t tick) {
  if (client.empty() && playback.index().connections().empty()) return {playback, nullptr};
  return {playback, client, tick};
}

TickRange ClientPlayback::ticks() const {
  return connection_ != nullptr ? TickRange{connection_->first_tick(), connection_->last_tick()} : playback_.ticks();
}

void ClientPlayback::seek_tick(std::uint64_t tick) {
  const TickRange range = ticks();
  tick = std::min(std::max(tick, std::max<std::uint64_t>(range.first, 1) - 1), range.last);
  playback_.seek_tick(tick, playback_.header().is_clients() ? connection_->number() : 0);
  made_.clear();
}

void ClientPlayback::catch_up() {
  made_.clear();
  const std::uint64_t tick = playback_.moment().tick();
  if (server() != nullptr && !ticks().contains(tick)) seek_tick(tick);
}

void ClientPlayback::look_at_tick(std::uint64_t tick) {
  seek_tick(tick);
  if (has_client_left()) seek_tick(connection_->last_tick() - 1);
}

std::unique_ptr<RecordedClient> ClientPlayback::state() {
  capture::Keyframe keyframe;
  RecordedServer* recorded = server();
  if (recorded == nullptr) {
    playback_.state().save(keyframe);
  } else if (connection_ == nullptr) {
    capture::Joined anyone;
    anyone.mutable_identity()->set_name("onlooker");
    *keyframe.add_connections() = as_spectator(anyone);
    keyframe.set_world(encode_world(recorded->replica()->rows()));
    keyframe.set_synchronized(true);
  } else if (const RecordedServer::Client* client = recorded->find(connection_->client())) {
    *keyframe.add_connections() = as_spectator(client->joined);
    keyframe.set_world(encode_view(recorded->replica()->rows(), client->view));
    keyframe.set_synchronized(client->synchronized);
  }
  auto state = std::make_unique<RecordedClient>(playback_.model());
  if (!state->load(keyframe)) playback_.file().refuse("a client's state is not sound");
  return state;
}

std::string ClientPlayback::warning() {
  if (server() == nullptr || connection_ == nullptr) return {};
  if (!playback_.header().lists_outdated_rows()) return playback_.file().name() + ' ' + std::string(lacks_sent_values);
  const RecordedServer::Client* client = server()->find(connection_->client());
  if (client == nullptr) return {};
  const auto count = std::ranges::count_if(
      client->view.states(), [](const auto& row) { return row.second.outdated && row.second.outdated->is_substitute; });
  if (count == 0) return {};
  return "the client was last sent " + std::to_string(count) + " of its components before " + playback_.file().name() +
         " began, so they have the capture's first values until they are sent again";
}

bool ClientPlayback::at_end() {
  if (!made_.empty()) return false;
  // Peek past the last tick: it may be followed by marks, or by damage that must be reported.
  return has_client_left() || playback_.peek() == nullptr;
}

const capture::Record* ClientPlayback::next() {
  if (at_end()) return nullptr;
  if (made_.empty()) {
    if (!playback_.peek()->has_server_tick()) return playback_.next();
    translate(playback_.peek()->server_tick());
  }
  current_ = std::move(made_.front());
  made_.pop_front();
  return &current_;
}

RecordedServer* ClientPlayback::server() {
  return playback_.header().is_clients() ? nullptr : static_cast<RecordedServer*>(&playback_.state());
}

bool ClientPlayback::has_client_left() {
  return server() != nullptr && connection_ != nullptr && playback_.moment().tick() >= connection_->last_tick() &&
         server()->find(connection_->client()) == nullptr;
}

capture::Joined ClientPlayback::as_spectator(const capture::Joined& as) const {
  capture::Joined joined = as;
  joined.set_session_id(playback_.header().session_id());
  joined.set_position_precision(playback_.header().position_precision());
  joined.set_ticks_per_second(playback_.header().frames_per_second());
  return joined;
}

void ClientPlayback::translate(const capture::ServerTick& tick) {
  server_tick_ = &tick;
  if (connection_ != nullptr) {
    translate_for_client(tick);
  } else {
    playback_.next();
    add_received(tick.number(), tick.world());
  }
  capture::FrameStart& start = *made_.emplace_back().mutable_frame_start();
  start.set_time(tick.received_at());
  start.set_dt_seconds(tick.dt_seconds());
  made_.emplace_back().mutable_frame_end();
}

void ClientPlayback::translate_for_client(const capture::ServerTick& tick) {
  const std::uint64_t client = connection_->client();
  const auto joined = std::ranges::find(tick.joined(), client, &capture::Joined::client);
  const auto left = std::ranges::find(tick.left(), client, &capture::Left::client);
  const capture::ClientTick* news = client_tick_of(tick, client);
  if (joined != tick.joined().end()) *made_.emplace_back().mutable_joined() = as_spectator(*joined);
  if (left == tick.left().end() && news != nullptr) {
    ViewEncoder encoder(*server(), *news);
    playback_.next(std::bind_front(&ViewEncoder::encode, &encoder));
    add_received(tick.number(), encoder.tick());
    return;
  }
  playback_.next();
  if (left != tick.left().end()) *made_.emplace_back().mutable_left() = *left;
}

void ClientPlayback::add_received(std::uint64_t number, const std::string& tick) {
  capture::Received& received = *made_.emplace_back().mutable_received();
  received.set_number(number);
  received.set_tick(tick);
}

}  // namespace mayfly::detail
