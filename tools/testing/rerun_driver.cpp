#include "rerun_driver.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "protocol/identity.h"
#include "rerun_network.h"
#include "room/tick_processor.h"

namespace mayfly::detail {
namespace {

TimePoint time_point_of(std::int64_t time) {
  return TimePoint(std::chrono::duration_cast<Duration>(std::chrono::nanoseconds(time)));
}

}  // namespace

struct RerunDriver::RecordedPeer {
  explicit RecordedPeer(const Network& network)
      : client_stream(std::make_shared<RerunLink>(servers_link.get()), network, longest_timeout) {}

  std::shared_ptr<RerunLink> servers_link = std::make_shared<RerunLink>(nullptr);
  MessageStream client_stream;
  /// Owned by the server, which keeps it as long as the recorded server did unless the runs have diverged.
  MessageStream* servers_stream = nullptr;
};

RerunDriver::RerunDriver(Playback& playback, const std::shared_ptr<const SchemaModel>& model)
    : playback_(playback),
      recorded_(static_cast<RecordedServer&>(playback.state())),
      present_(model),
      translator_(recorded_.replica()->rows().model(), *model),
      comparer_(recorded_.replica()->rows().model(), *model) {}

RerunDriver::~RerunDriver() = default;

std::unique_ptr<Network> RerunDriver::make_network() {
  auto network = std::make_unique<RerunNetwork>(now_);
  network_ = network.get();
  return network;
}

void RerunDriver::attach_store(TickProcessor& processor) {
  const capture::ServerTick* first = upcoming();
  processor.forbid_store_files();
  if (first == nullptr || (!first->has_store() && !playback_.header().has_store())) return;
  if (!first->store().has_first_world()) {
    throw CaptureError(ErrorCode::InvalidArgument,
                       playback_.file().name() +
                           " lacks what its server's store held: a re-run needs a capture that began before the store "
                           "was opened, on a release after 1.0.0");
  }
  auto store = std::make_unique<RecordedStore>(processor, first->store(), recorded_.replica()->rows().model());
  store_ = store.get();
  processor.attach(std::move(store));
}

const capture::ServerTick* RerunDriver::upcoming() {
  if (difference_) return nullptr;
  while (playback_.peek() != nullptr && !playback_.peek()->has_server_tick()) playback_.next();
  const capture::Record* record = playback_.peek();
  if (record == nullptr || record->server_tick().cause() == capture::ServerTick::TEARDOWN) return nullptr;
  return &record->server_tick();
}

Seconds RerunDriver::feed(TickProcessor& processor) {
  const capture::ServerTick* tick = upcoming();
  is_fed_ = tick != nullptr;
  if (!is_fed_) return {};
  now_ = time_point_of(tick->received_at());
  if (store_ != nullptr) store_->set_answers(tick->store());

  // A client that sent nothing may have been closed by the server. Close it first, so that it does not block a second
  // login.
  for (const capture::Left& left : tick->left()) {
    const capture::ClientTick* news = client_tick_of(*tick, left.client());
    if (!peers_.contains(left.client()) || news == nullptr || news->stepped()) continue;
    peer_of(left.client()).servers_stream->close(static_cast<DisconnectReason>(left.reason()), left.message());
  }
  for (const capture::Joined& joined : tick->joined()) admit(processor, joined);
  for (const capture::ClientTick& news : tick->clients()) {
    send_input(news);
    for (const capture::LinkStats& link : news.link_stats()) {
      processor.set_link_stats(PeerId{news.client()}, {time_point_of(link.round_trip()).time_since_epoch(),
                                                       time_point_of(link.jitter()).time_since_epoch(), link.loss()});
    }
  }
  for (const capture::Left& left : tick->left()) {
    peer_of(left.client()).client_stream.close(static_cast<DisconnectReason>(left.reason()), left.message());
    peers_.erase(left.client());
  }
  return Seconds(tick->dt_seconds());
}

void RerunDriver::before_sending() {
  if (is_fed_) now_ = time_point_of(upcoming()->sent_at());
}

void RerunDriver::observe(const capture::ServerTick& tick) {
  // If a system throws, `is_fed_` is still set during the server's teardown tick.
  if (!std::exchange(is_fed_, false) || tick.cause() == capture::ServerTick::TEARDOWN) return;
  const capture::ServerTick& recorded_tick = playback_.next(recorded_digest_.start())->server_tick();
  capture::Record record;
  *record.mutable_server_tick() = tick;
  if (!present_.apply(record, present_digest_.start())) {
    throw CaptureError(ErrorCode::Malformed, "the re-run made a tick that does not follow from those before it");
  }
  difference_ = comparer_.compare(
      recorded_tick.number(),
      {.replica = *recorded_.replica(),
       .digest = recorded_digest_,
       .server = &recorded_,
       .server_tick = &recorded_tick},
      {.replica = *present_.replica(), .digest = present_digest_, .server = &present_, .server_tick = &tick});
  if (difference_) return;
  for (const capture::Joined& joined : recorded_tick.joined()) {
    if (client_tick_of(tick, joined.client()) != nullptr) continue;
    difference_ = {recorded_tick.number(), 0, {}, "(joined)", printable(joined.identity().name()), "nobody"};
  }
}

void RerunDriver::admit(TickProcessor& processor, const capture::Joined& joined) {
  RecordedPeer& peer = *(peers_[joined.client()] = std::make_unique<RecordedPeer>(*network_));
  peer.servers_link->address = joined.address();
  auto stream = std::make_unique<MessageStream>(peer.servers_link, *network_, longest_timeout);
  stream->set_limits(std::numeric_limits<int>::max(), std::numeric_limits<int>::max());
  peer.servers_stream = stream.get();
  const Connection connection{from_wire(joined.identity()), joined.join_payload(), joined.address()};
  processor.admit({.stream = std::move(stream),
                   .deadline = now_,
                   .id = PeerId{joined.client()},
                   .connection = connection,
                   .ready = true},
                  now_);
}

void RerunDriver::send_input(const capture::ClientTick& news) {
  RecordedPeer& client = peer_of(news.client());
  client.servers_link->last_received_at = now_;
  client.servers_link->is_abandoned = news.reconnecting();
  client.servers_link->recorded_unsent_bytes = news.unsent_bytes();
  if (news.stepped()) client.client_stream.send(MessageKind::Pulse, {});
  for (const std::string& frame : news.frames())
    client.client_stream.send(MessageKind::PeerFrame, {translator_.translate(frame)});
}

RerunDriver::RecordedPeer& RerunDriver::peer_of(std::uint64_t client) {
  const auto found = peers_.find(client);
  if (found == peers_.end()) playback_.file().refuse("it tells of a client that has not joined");
  return *found->second;
}

}  // namespace mayfly::detail
