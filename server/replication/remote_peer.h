#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "link_meter.h"
#include "peers/room_peer.h"
#include "protocol/journal.h"
#include "protocol/message_stream.h"
#include "view.h"
#include "writer_interval.h"

namespace mayfly::detail {

/// One authenticated client, and its outgoing messages for this tick.
class RemotePeer final : public RoomPeer {
 public:
  RemotePeer(PeerId id, Identity identity, Entity connection, std::unique_ptr<MessageStream> stream,
             const TickContext& context)
      : RoomPeer(id, std::move(identity), connection),
        stream_(std::move(stream)),
        journal_(context.journal),
        view_(context, *this) {}

  [[nodiscard]] MessageStream& stream() const { return *stream_; }
  [[nodiscard]] View& view() { return view_; }

  [[nodiscard]] std::size_t waiting_bytes() const override { return stream_->unsent_bytes() + message_bytes_; }
  [[nodiscard]] bool is_behind() const override { return reconnecting || stream_->unsent_bytes() > behind_bytes; }
  [[nodiscard]] bool has_in_view(std::uint32_t slot) const override { return view_.knows(slot); }
  [[nodiscard]] bool available() const override { return !draining && !stalled; }
  [[nodiscard]] RemotePeer* as_own_client() override { return this; }
  [[nodiscard]] bool is_reconnecting() const override { return reconnecting; }
  [[nodiscard]] RowInterval write_interval() const override { return writer_interval.value(); }
  void spend_bytes(std::size_t count) override { stream_->throttle.spend(0, count); }
  void notify_authority(RowRef row, Authority authority) override;
  void deliver_request(const wire::Request& request, const RoomPeer& caller, TimePoint deadline) override {
    deliver_request(request, *caller.identity(), deadline);
  }
  void deliver_request(const wire::Request& request, const Identity& caller, TimePoint deadline);
  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override;
  void show_changes(const HandlerChanges& changes) override;

  void kick(const Disconnected& why) override { eviction = eviction.value_or(why); }

  void change_identity(Identity identity);
  /// Acknowledges the client's next frame. Later calls to refuse() refer to that frame.
  void acknowledge_frame();
  void refuse(std::uint64_t entity, std::uint32_t component, const std::string& reason);

  /// Drops queued messages about components that the client may not see.
  void drop_hidden_messages(const Reveal& reveal);
  /// The changes that must precede this tick's responses, with one item for each handler.
  [[nodiscard]] std::span<const HandlerChanges> handlers_changes() const { return handlers_changes_; }
  [[nodiscard]] bool has_datagrams() const { return takes_datagrams && stream_->carries_datagrams(); }
  /// Call it once in each tick.
  [[nodiscard]] LaneStatus lane_status();
  /// Queues the datagrams to send with the tick. If `sizes` is not null, it receives the bytes sent for each table.
  void queue_datagrams(std::vector<TickEncoder::TableSize>* sizes);

  /// The parts of a Tick that may be the same for other clients.
  struct SharedParts {
    std::string_view number;
    std::string_view state;
    std::string_view events;
  };
  /// Skips the tick if there is nothing to send.
  void send_tick(SharedParts shared, std::size_t max_queued_bytes);

  /// The client accepts datagrams, and the schema has a latest-wins component.
  bool takes_datagrams = false;
  /// The client has asked to hand over its authority and leave.
  bool draining = false;
  /// The client is a worker whose game loop has stopped stepping.
  bool stalled = false;
  /// As of the start of this tick.
  bool reconnecting = false;
  /// If set, the client is disconnected once this tick has been sent.
  std::optional<Disconnected> eviction;
  TimePoint last_step{};
  WriterInterval writer_interval;
  LinkMeter link_meter;
  /// What the capture has recorded about this client so far.
  struct Recorded {
    /// The client's encoded ClientTick. Null except while a tick is being recorded.
    std::string* client_tick = nullptr;
    std::shared_ptr<const Identity> identity{};
    Traffic traffic{};
    std::size_t unsent_bytes = 0;
    bool stepped = false;
    bool has_new_interest = false;
    LinkStats link_stats{};
    /// The latest probe's, until it is recorded.
    std::optional<Duration> round_trip{};
  } recorded;

 private:
  static constexpr std::size_t behind_bytes = std::size_t{256} * 1024;

  struct AuthorityNotice {
    RowRef row;
    Authority authority;
    std::uint64_t epoch;
  };

  wire::Tick& messages();
  void encode_messages();

  std::unique_ptr<MessageStream> stream_;
  Journal& journal_;
  View view_;
  std::vector<AuthorityNotice> authority_notices_;
  wire::Tick messages_;
  bool has_messages_ = false;
  std::string encoded_messages_;
  std::vector<HandlerChanges> handlers_changes_;
  std::size_t message_bytes_ = 0;
  std::uint64_t frame_count_ = 0;
  bool must_send_tick_ = true;
  bool was_sent_state_ = false;
  bool told_synchronized_ = false;
  /// The bytes queued while the client was behind.
  std::size_t overdue_bytes_ = 0;
};

}  // namespace mayfly::detail
