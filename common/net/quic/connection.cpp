#include "connection.h"

#include <gnutls/crypto.h>

#include <cstring>
#include <new>
#include <utility>

#include "keys.h"

namespace mayfly::detail::quic {
namespace {

/// The flow-control window: how much may arrive beyond a link's input limit, and the most that can arrive per round
/// trip.
constexpr std::uint64_t servers_window = std::uint64_t{128} * 1024;
constexpr std::uint64_t clients_window = std::uint64_t{1} << 20U;

/// How long a server keeps an acknowledgement, in the hope of sending it with a tick. With the socket's read interval
/// and the timer's rounding, it is within the default max_ack_delay of 25 ms, which the client's probe timer allows
/// for.
constexpr Duration acknowledgement_hold = std::chrono::milliseconds{19};

void fill_randomly(std::uint8_t* bytes, std::size_t size) {
  if (gnutls_rnd(GNUTLS_RND_RANDOM, bytes, size) != 0) std::terminate();
}

ngtcp2_path path_of(const Route& route) {
  const auto address = [](const Endpoint& endpoint) {
    return ngtcp2_addr{const_cast<sockaddr*>(endpoint.data()), static_cast<ngtcp2_socklen>(endpoint.size())};
  };
  return {address(route.local), address(route.remote), nullptr};
}

ngtcp2_settings settings_at(TimePoint now) {
  ngtcp2_settings settings;
  ngtcp2_settings_default(&settings);
  settings.initial_ts = timestamp(now);
  // With the default, a lost handshake packet costs a second.
  settings.initial_rtt = 100 * NGTCP2_MILLISECONDS;
  // Mayfly applies its own handshake and idle timeouts.
  settings.handshake_timeout = UINT64_MAX;
  settings.no_pmtud = 1;
  return settings;
}

ngtcp2_transport_params params_with(std::uint64_t window) {
  ngtcp2_transport_params params;
  ngtcp2_transport_params_default(&params);
  params.initial_max_data = params.initial_max_stream_data_uni = window;
  params.initial_max_stream_data_bidi_local = params.initial_max_stream_data_bidi_remote = window;
  params.active_connection_id_limit = 4;
  return params;
}

ngtcp2_vec vector_of(std::string_view bytes) {
  return {reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()};
}

std::string describe_close(std::uint64_t code) {
  if (code == NGTCP2_NO_ERROR) return "the other end closed it";
  if (code == NGTCP2_CONNECTION_REFUSED) return "the server is taking no more connections from this address";
  const bool is_alert = (code & ~std::uint64_t{0xFF}) == NGTCP2_CRYPTO_ERROR;
  const char* alert = is_alert ? gnutls_alert_get_name(static_cast<gnutls_alert_description_t>(code & 0xFFU)) : nullptr;
  return alert != nullptr ? std::string("the other end gave up on TLS: ") + alert
                          : "the other end gave up with QUIC's error " + std::to_string(code);
}

std::string_view text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace

ngtcp2_cid random_id() {
  ngtcp2_cid id{.datalen = id_bytes, .data = {}};
  fill_randomly(id.data, id_bytes);
  return id;
}

ConnectionKey key_of(const std::uint8_t* id) {
  ConnectionKey key = 0;
  std::memcpy(&key, id, sizeof key);
  return key;
}

void make_reset_token(std::uint8_t* token, const std::string& key, const ngtcp2_cid& id) {
  if (ngtcp2_crypto_generate_stateless_reset_token(token, reinterpret_cast<const std::uint8_t*>(key.data()), key.size(),
                                                   &id) != 0)
    fill_randomly(token, NGTCP2_STATELESS_RESET_TOKENLEN);
}

ngtcp2_tstamp timestamp(TimePoint time) { return std::chrono::nanoseconds(time.time_since_epoch()).count(); }

Connection::Connection(Link& link, const Route& route, const Tls& tls, const std::string& host, TimePoint now)
    : link_(&link), handshake_(tls, host), reset_key_(random_key()), can_write_(true) {
  const ngtcp2_cid remote_id = random_id();
  const ngtcp2_cid own_id = random_id();
  const ngtcp2_path path = path_of(route);
  const ngtcp2_callbacks handlers = callbacks();
  const ngtcp2_settings settings = settings_at(now);
  ngtcp2_transport_params params = params_with(clients_window);
  params.initial_max_streams_uni = 1;
  params.max_datagram_frame_size = max_packet_bytes;
  key_ = key_of(own_id.data);
  ngtcp2_conn* made = nullptr;
  const int outcome = ngtcp2_conn_client_new(&made, &remote_id, &own_id, &path, NGTCP2_PROTO_VER_V1, &handlers,
                                             &settings, &params, nullptr, this);
  adopt(outcome, made);
  // After NAT rebinding, the server cannot reach the client until the client sends from its new address.
  ngtcp2_conn_set_keep_alive_timeout(made, 500 * NGTCP2_MILLISECONDS);
}

Connection::Connection(Link* link, const Route& route, const ServerSecrets& secrets, const InitialPacket& initial,
                       TimePoint now)
    : link_(link),
      handshake_(secrets.credentials),
      key_(key_of(initial.header.dcid.data)),
      reset_key_(secrets.reset_key) {
  const ngtcp2_path path = path_of(route);
  const ngtcp2_callbacks handlers = callbacks();
  ngtcp2_settings settings = settings_at(now);
  ngtcp2_transport_params params = params_with(servers_window);
  params.initial_max_streams_bidi = 1;
  params.original_dcid = initial.original_id;
  params.retry_scid = initial.header.dcid;
  params.retry_scid_present = 1;
  make_reset_token(params.stateless_reset_token, reset_key_, initial.header.dcid);
  params.stateless_reset_token_present = 1;
  note_retry_token(initial.header, settings, params);
  ngtcp2_conn* made = nullptr;
  const int outcome = ngtcp2_conn_server_new(&made, &initial.header.scid, &initial.header.dcid, &path,
                                             initial.header.version, &handlers, &settings, &params, nullptr, this);
  adopt(outcome, made);
}

std::unique_ptr<Connection> Connection::accept(Link* link, const Route& route, const ServerSecrets& secrets,
                                               const InitialPacket& initial, Bytes packet, TimePoint now) {
  std::unique_ptr<Connection> connection(new Connection(link, route, secrets, initial, now));
  connection->read(route, packet, now);
  return connection;
}

// A client cannot complete the handshake before that answer, and early data is off, so read() does not use the link.
bool Connection::awaits_hello() const {
  return ngtcp2_conn_is_server(connection_.get()) != 0 && ngtcp2_conn_get_handshake_completed(connection_.get()) == 0 &&
         !handshake_.has_sent_finished();
}

void Connection::adopt(int outcome, ngtcp2_conn* connection) {
  if (outcome != 0) throw std::bad_alloc();
  connection_.reset(connection);
  handshake_.attach(connection);
  set_no_error(&close_reason_);
}

ngtcp2_callbacks Connection::callbacks() {
  ngtcp2_callbacks all{};
  all.client_initial = ngtcp2_crypto_client_initial_cb;
  all.recv_client_initial = ngtcp2_crypto_recv_client_initial_cb;
  all.recv_retry = ngtcp2_crypto_recv_retry_cb;
  all.recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb;
  all.encrypt = ngtcp2_crypto_encrypt_cb;
  all.decrypt = ngtcp2_crypto_decrypt_cb;
  all.hp_mask = ngtcp2_crypto_hp_mask_cb;
  all.update_key = ngtcp2_crypto_update_key_cb;
  all.delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb;
  all.delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb;
  all.get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb;
  all.version_negotiation = ngtcp2_crypto_version_negotiation_cb;
  all.rand = [](std::uint8_t* bytes, std::size_t size, const ngtcp2_rand_ctx*) { fill_randomly(bytes, size); };
  all.get_new_connection_id = [](ngtcp2_conn*, ngtcp2_cid* id, std::uint8_t* token, std::size_t, void* self) {
    *id = random_id();
    std::memcpy(id->data, &static_cast<Connection*>(self)->key_, sizeof(ConnectionKey));
    make_reset_token(token, static_cast<Connection*>(self)->reset_key_, *id);
    return 0;
  };
  all.recv_stateless_reset = [](ngtcp2_conn*, const ngtcp2_pkt_stateless_reset*, void* self) {
    static_cast<Connection*>(self)->end_ = "the server no longer knows this connection";
    return 0;
  };
  all.recv_stream_data = [](ngtcp2_conn*, std::uint32_t flags, std::int64_t stream, std::uint64_t,
                            const std::uint8_t* bytes, std::size_t size, void* self, void*) {
    static_cast<Connection*>(self)->take_stream_data(stream, {bytes, size}, (flags & NGTCP2_STREAM_DATA_FLAG_FIN) != 0);
    return 0;
  };
  all.acked_stream_data_offset = [](ngtcp2_conn*, std::int64_t stream, std::uint64_t, std::uint64_t size, void* self,
                                    void*) {
    if (ngtcp2_is_bidi_stream(stream) != 0) static_cast<Connection*>(self)->send_buffer_.note_acknowledged(size);
    return 0;
  };
  all.recv_datagram = [](ngtcp2_conn*, std::uint32_t, const std::uint8_t* bytes, std::size_t size, void* self) {
    auto& connection = *static_cast<Connection*>(self);
    if (size != 0) connection.link_->take_datagram(text_of({bytes, size}), connection.read_at_);
    return 0;
  };
  all.ack_datagram = [](ngtcp2_conn*, std::uint64_t, void* self) {
    ++static_cast<Connection*>(self)->datagram_counts_.sent;
    return 0;
  };
  all.lost_datagram = [](ngtcp2_conn*, std::uint64_t, void* self) {
    ++static_cast<Connection*>(self)->datagram_counts_.sent;
    ++static_cast<Connection*>(self)->datagram_counts_.lost;
    return 0;
  };
  return all;
}

void Connection::read(const Route& route, Bytes packet, TimePoint now) {
  if (end_) return;
  read_at_ = now;
  if (now >= hold_acknowledgement_until_) hold_acknowledgement_until_ = now + acknowledgement_hold;
  const ngtcp2_path path = path_of(route);
  const int error =
      ngtcp2_conn_read_pkt(connection_.get(), &path, nullptr, packet.data(), packet.size(), timestamp(now));
  can_write_ = can_write_ || error == 0 || error == NGTCP2_ERR_CRYPTO;
  if (ngtcp2_conn_get_handshake_completed(connection_.get()) != 0 && !link_->established) notice_handshake();
  if (error != 0) fail(error);
}

void Connection::notice_handshake() {
  link_->established = true;
  ngtcp2_conn* connection = connection_.get();
  if (ngtcp2_conn_is_server(connection) == 0) {
    if (const int error = ngtcp2_conn_open_bidi_stream(connection, &stream_, nullptr); error != 0) fail(error);
    return;
  }
  carries_datagrams_ =
      ngtcp2_conn_get_remote_transport_params(connection)->max_datagram_frame_size >= max_packet_bytes &&
      (!datagrams_need_stream_data || ngtcp2_conn_open_uni_stream(connection, &filler_stream_, nullptr) == 0);
}

void Connection::take_stream_data(std::int64_t stream, Bytes bytes, bool is_last) {
  if (ngtcp2_is_bidi_stream(stream) == 0) {
    ngtcp2_conn_extend_max_stream_offset(connection_.get(), stream, bytes.size());
    ngtcp2_conn_extend_max_offset(connection_.get(), bytes.size());
    return;
  }
  stream_ = stream;
  link_->last_received_at = read_at_;
  if (!is_ending_) link_->input.append(text_of(bytes));
  withheld_window_ += bytes.size();
  if (is_last) end_ = "the other end closed it";
}

bool Connection::open_window() {
  if (withheld_window_ == 0 || end_ || (link_->input_full() && !is_ending_)) return false;
  ngtcp2_conn_extend_max_stream_offset(connection_.get(), stream_, withheld_window_);
  ngtcp2_conn_extend_max_offset(connection_.get(), std::exchange(withheld_window_, 0));
  return true;
}

void Connection::write(PacketBatch& batch, TimePoint now) {
  if (!can_write_) return;
  if (has_ignored_pacing_) handle_deadline(now);
  const std::size_t quantum = ngtcp2_conn_get_send_quantum(connection_.get());
  std::size_t written = 0;
  while (!end_ && written < quantum) {
    Route route;
    ngtcp2_path path = path_of(route);
    const ngtcp2_ssize size = write_packet({&path, batch.next(), timestamp(now)});
    if (size < 0) fail(static_cast<int>(size));
    if (size <= 0) break;
    batch.add(route, size);
    written += size;
  }
  // Pacing needs a wake-up only if it is what stopped the writing. Otherwise the next write() clears its timer.
  deadline_ = expiry();
  ngtcp2_conn_update_pkt_tx_time(connection_.get(), timestamp(now));
  has_ignored_pacing_ = written != 0 && written < quantum;
  if (written >= quantum) deadline_ = expiry();
  if (deadline_ < hold_acknowledgement_until_ && is_idle_server()) deadline_ = hold_acknowledgement_until_;
}

// With nothing in flight and nothing to send, no timer of loss recovery is running.
bool Connection::is_idle_server() const {
  return ngtcp2_conn_is_server(connection_.get()) != 0 && link_->established && !is_ending_ && link_->output.empty() &&
         link_->datagram_output.empty() && send_buffer_.size() == 0 && bytes_in_flight(connection_.get()) == 0;
}

// Stream data goes first, since the receiver may need it before it can apply a datagram.
ngtcp2_ssize Connection::write_packet(const PendingPacket& draft) {
  bool has_stream_data = false;
  while (link_->established && stream_ != no_stream && !has_sent_end_) {
    const std::string_view bytes = send_buffer_.unsent(link_->output);
    const bool is_last = is_ending_ && link_->output.empty();
    if (bytes.empty() && !is_last) break;
    ngtcp2_ssize taken = -1;
    const std::uint32_t flags = NGTCP2_WRITE_STREAM_FLAG_MORE | (is_last ? NGTCP2_WRITE_STREAM_FLAG_FIN : 0);
    const ngtcp2_ssize outcome = write_stream(draft, stream_, bytes, flags, &taken);
    if (taken > 0) send_buffer_.note_sent(taken);
    has_stream_data = has_stream_data || taken > 0;
    has_sent_end_ = is_last && std::cmp_equal(taken, bytes.size());
    if (outcome == NGTCP2_ERR_STREAM_DATA_BLOCKED) break;
    if (outcome != NGTCP2_ERR_WRITE_MORE) return outcome;
  }
  return link_->datagram_output.empty() || !carries_datagrams_ ? write_stream(draft, no_stream, {}, 0)
                                                               : write_datagram(draft, has_stream_data);
}

ngtcp2_ssize Connection::write_datagram(const PendingPacket& draft, bool has_stream_data) {
  if (datagrams_need_stream_data && !has_stream_data) {
    const ngtcp2_ssize outcome = write_stream(draft, filler_stream_, "!", NGTCP2_WRITE_STREAM_FLAG_MORE);
    if (outcome == NGTCP2_ERR_STREAM_DATA_BLOCKED) return write_stream(draft, no_stream, {}, 0);
    if (outcome != NGTCP2_ERR_WRITE_MORE) return outcome;
  }
  int was_taken = 0;
  const ngtcp2_vec datagram = vector_of(link_->datagram_output.front());
  const ngtcp2_ssize outcome =
      ngtcp2_conn_writev_datagram(connection_.get(), draft.path, nullptr, draft.bytes, max_packet_bytes, &was_taken, 0,
                                  0, &datagram, datagram.len != 0 ? 1 : 0, draft.time);
  if (was_taken != 0) link_->datagram_output.pop();
  return outcome;
}

ngtcp2_ssize Connection::write_stream(const PendingPacket& draft, std::int64_t stream, std::string_view bytes,
                                      std::uint32_t flags, ngtcp2_ssize* taken) {
  const ngtcp2_vec vector = vector_of(bytes);
  return ngtcp2_conn_writev_stream(connection_.get(), draft.path, nullptr, draft.bytes, max_packet_bytes, taken, flags,
                                   stream, &vector, bytes.empty() ? 0 : 1, draft.time);
}

void Connection::write_close(PacketBatch& batch, TimePoint now) {
  if (!can_write_) return;
  Route route;
  ngtcp2_path path = path_of(route);
  const ngtcp2_ssize size = ngtcp2_conn_write_connection_close(connection_.get(), &path, nullptr, batch.next(),
                                                               max_packet_bytes, &close_reason_, timestamp(now));
  if (size > 0) batch.add(route, size);
}

TimePoint Connection::expiry() const {
  const ngtcp2_tstamp expiry = ngtcp2_conn_get_expiry(connection_.get());
  if (expiry > INT64_MAX) return TimePoint::max();
  return TimePoint(std::chrono::ceil<Duration>(std::chrono::nanoseconds(expiry)));
}

void Connection::handle_deadline(TimePoint now) {
  has_ignored_pacing_ = false;
  if (const int error = ngtcp2_conn_handle_expiry(connection_.get(), timestamp(now)); error != 0) fail(error);
}

void Connection::fail(int error) {
  if (end_) return;
  if (error == NGTCP2_ERR_DRAINING) {
    end_ = describe_close(remote_close_code(connection_.get()));
  } else if (error == NGTCP2_ERR_CRYPTO) {
    set_tls_alert(&close_reason_, ngtcp2_conn_get_tls_alert(connection_.get()), nullptr, 0);
    end_ = handshake_.rejection().empty() ? "the TLS handshake failed" : handshake_.rejection();
  } else {
    set_library_error(&close_reason_, error, nullptr, 0);
    end_ = std::string("QUIC failed: ") + ngtcp2_strerror(error);
  }
}

}  // namespace mayfly::detail::quic
