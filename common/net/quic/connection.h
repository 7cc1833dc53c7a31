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

/// All the ids of one connection start alike, so a listener finds it without being told of each new one.
using ConnectionKey = std::uint64_t;
inline constexpr std::size_t id_bytes = 2 * sizeof(ConnectionKey);

ngtcp2_cid random_id();
/// `id` has id_bytes.
ConnectionKey key_of(const std::uint8_t* id);
/// Fills in the token with which a packet can say that a connection of that id is no more.
void make_reset_token(std::uint8_t* token, const std::string& key, const ngtcp2_cid& id);
ngtcp2_tstamp timestamp(TimePoint time);

/// A client's first packet, whose address a Retry has proved.
struct InitialPacket {
  ngtcp2_pkt_hd header;
  /// The id that it called before that.
  ngtcp2_cid original_id;
};

/// Moves a link's stream and datagrams into QUIC's packets, and back. It is handed packets and the time.
class Connection {
 public:
  Connection(Link& link, const Route& route, const Tls& tls, const std::string& host, TimePoint now);
  Connection(Link& link, const Route& route, const ServerSecrets& secrets, const InitialPacket& initial, TimePoint now);

  void read(const Route& route, Bytes packet, TimePoint now);
  void write(PacketBatch& batch, TimePoint now);
  void write_close(PacketBatch& batch, TimePoint now);

  [[nodiscard]] TimePoint deadline() const;
  void handle_deadline(TimePoint now);

  /// Lets the other end send more, unless the link's input is full. It returns whether there is something to write.
  bool open_window();
  /// Ends the stream after what is left of the output, and discards input from now on.
  void end_stream() { is_ending_ = true; }

  /// Why it is over.
  [[nodiscard]] const std::optional<std::string>& end() const { return end_; }
  [[nodiscard]] bool carries_datagrams() const { return carries_datagrams_; }
  [[nodiscard]] const SendBuffer& send_buffer() const { return send_buffer_; }

 private:
  static constexpr std::int64_t no_stream = -1;

  /// The packet that is being written.
  struct Draft {
    ngtcp2_path* path;
    std::uint8_t* bytes;
    ngtcp2_tstamp time;
  };

  static ngtcp2_callbacks callbacks();
  void adopt(int outcome, ngtcp2_conn* connection);
  void notice_handshake();
  void take_stream_data(std::int64_t stream, Bytes bytes, bool is_last);
  ngtcp2_ssize write_packet(const Draft& draft);
  ngtcp2_ssize write_datagram(const Draft& draft);
  /// Sets `taken` to how many of the bytes went in, or -1.
  ngtcp2_ssize write_stream(const Draft& draft, std::int64_t stream, std::string_view bytes, std::uint32_t flags,
                            ngtcp2_ssize* taken = nullptr);
  void fail(int error);

  Link& link_;
  Handshake handshake_;
  SendBuffer send_buffer_;
  ConnectionKey key_ = 0;
  std::string reset_key_;
  std::int64_t stream_ = no_stream;
  /// Its bytes mean nothing: see datagrams_need_stream_data.
  std::int64_t companion_stream_ = no_stream;
  /// What has been received, and not yet made up for in the window.
  std::uint64_t withheld_window_ = 0;
  bool carries_datagrams_ = false;
  /// A server has no keys until it has read a sound packet, and ngtcp2 would abort.
  bool can_write_ = false;
  /// Of the packet that is being read.
  TimePoint read_at_{};
  bool is_ending_ = false;
  bool has_sent_end_ = false;
  std::optional<std::string> end_;
  CloseReason close_reason_{};
  /// Last, since it refers to the others.
  std::unique_ptr<ngtcp2_conn, void (*)(ngtcp2_conn*)> connection_{nullptr, ngtcp2_conn_del};
};

}  // namespace mayfly::detail::quic
