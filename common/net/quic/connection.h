#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "handshake.h"
#include "network.h"
#include "packet_batch.h"
#include "send_buffer.h"
#include "versions.h"

namespace mayfly::detail::quic {

/// The prefix shared by all connection IDs of one connection. A listener routes by it, and need not track new IDs.
using ConnectionKey = std::uint64_t;
inline constexpr std::size_t id_bytes = 2 * sizeof(ConnectionKey);

ngtcp2_cid random_id();
/// `id` must be id_bytes long.
ConnectionKey key_of(const std::uint8_t* id);
/// Fills in the stateless reset token for a connection ID.
void make_reset_token(std::uint8_t* token, const std::string& key, const ngtcp2_cid& id);
ngtcp2_tstamp timestamp(TimePoint time);

/// A client's Initial packet, after a Retry has validated its address.
struct InitialPacket {
  ngtcp2_pkt_hd header;
  /// The destination connection ID that the client used before the Retry.
  ngtcp2_cid original_id;
};

/// Converts between a link's stream and datagrams and QUIC packets. The caller supplies packets and the time.
class Connection {
 public:
  Connection(Link& link, const Route& route, const Tls& tls, const std::string& host, TimePoint now);
  /// Makes a server's connection, and reads the client's first packet. It only stores `link`, so it may run on any
  /// thread, even while the link is destroyed.
  static std::unique_ptr<Connection> accept(Link* link, const Route& route, const ServerSecrets& secrets,
                                            const InitialPacket& initial, Bytes packet, TimePoint now);

  void move_to(Link& link) { link_ = &link; }

  /// Whether a server has yet to answer the ClientHello. Until then read(), too, may run on any thread.
  [[nodiscard]] bool awaits_hello() const;
  void read(const Route& route, Bytes packet, TimePoint now);
  void write(PacketBatch& batch, TimePoint now);
  void write_close(PacketBatch& batch, TimePoint now);

  /// When to call handle_deadline() and write(), as of the last write().
  [[nodiscard]] TimePoint deadline() const { return deadline_; }
  void handle_deadline(TimePoint now);

  /// Extends the flow-control window, unless the link's input is full. Returns whether there is an update to send.
  bool open_window();
  /// Sends FIN after the remaining output, and discards further input.
  void end_stream() { is_ending_ = true; }

  /// Why the connection ended, if it has.
  [[nodiscard]] const std::optional<std::string>& end() const { return end_; }
  [[nodiscard]] bool carries_datagrams() const { return carries_datagrams_; }
  [[nodiscard]] PacketCounts datagram_counts() const { return datagram_counts_; }
  [[nodiscard]] const SendBuffer& send_buffer() const { return send_buffer_; }

 private:
  static constexpr std::int64_t no_stream = -1;

  /// The packet that is being written.
  struct PendingPacket {
    ngtcp2_path* path;
    std::uint8_t* bytes;
    ngtcp2_tstamp time;
  };

  Connection(Link* link, const Route& route, const ServerSecrets& secrets, const InitialPacket& initial, TimePoint now);

  static ngtcp2_callbacks callbacks();
  void adopt(int outcome, ngtcp2_conn* connection);
  void notice_handshake();
  [[nodiscard]] TimePoint expiry() const;
  [[nodiscard]] bool is_idle_server() const;
  void take_stream_data(std::int64_t stream, Bytes bytes, bool is_last);
  ngtcp2_ssize write_packet(const PendingPacket& draft);
  ngtcp2_ssize write_datagram(const PendingPacket& draft, bool has_stream_data);
  /// Sets `taken` to the number of stream bytes written to the packet, or -1.
  ngtcp2_ssize write_stream(const PendingPacket& draft, std::int64_t stream, std::string_view bytes,
                            std::uint32_t flags, ngtcp2_ssize* taken = nullptr);
  void fail(int error);

  Link* link_;
  Handshake handshake_;
  SendBuffer send_buffer_;
  ConnectionKey key_ = 0;
  std::string reset_key_;
  std::int64_t stream_ = no_stream;
  /// Carries only filler bytes: see datagrams_need_stream_data.
  std::int64_t filler_stream_ = no_stream;
  /// Bytes received for which the flow-control window has not yet been extended.
  std::uint64_t withheld_window_ = 0;
  bool carries_datagrams_ = false;
  PacketCounts datagram_counts_;
  /// A server has no keys until it has read a valid packet, and ngtcp2 aborts if asked to write without them.
  bool can_write_ = false;
  /// The arrival time of the packet that is being read.
  TimePoint read_at_{};
  TimePoint deadline_ = TimePoint::max();
  TimePoint hold_acknowledgement_until_{};
  /// ngtcp2 may have a pacing timer that `deadline_` leaves out.
  bool has_ignored_pacing_ = false;
  bool is_ending_ = false;
  bool has_sent_end_ = false;
  std::optional<std::string> end_;
  CloseReason close_reason_{};
  /// Declared last, so that it is destroyed before the members that it refers to.
  std::unique_ptr<ngtcp2_conn, void (*)(ngtcp2_conn*)> connection_{nullptr, ngtcp2_conn_del};
};

}  // namespace mayfly::detail::quic
