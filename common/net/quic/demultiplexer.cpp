#include "demultiplexer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace mayfly::detail::quic {
namespace {

/// Waking costs more than reading a packet, so a server with many clients reads in batches. The interval adds to the
/// round trip that QUIC measures. It does not delay a frame's input, since Network::poll() reads at once.
constexpr Duration read_interval_per_connection = std::chrono::microseconds{25};
constexpr Duration longest_read_interval = std::chrono::milliseconds{5};
constexpr std::size_t fewest_connections_to_batch = 16;

Duration read_interval_for(std::size_t connection_count) {
  if (connection_count < fewest_connections_to_batch) return {};
  return std::min(longest_read_interval, read_interval_per_connection * static_cast<Duration::rep>(connection_count));
}

constexpr ngtcp2_duration token_lifetime = 10 * NGTCP2_SECONDS;

using Packet = std::array<std::uint8_t, max_packet_bytes>;

const std::uint8_t* bytes_of(const std::string& key) { return reinterpret_cast<const std::uint8_t*>(key.data()); }

}  // namespace

Demultiplexer::Demultiplexer(asio::io_context& io, LinkCounters counters, WorkQueue& work_queue,
                             const std::shared_ptr<UdpSocket>& socket)
    : io_(io), counters_(counters), work_queue_(work_queue), socket_(socket) {}

void Demultiplexer::open(ServerSecrets secrets, Network::OnAccept on_accept) {
  secrets_ = std::move(secrets);
  on_accept_ = std::move(on_accept);
}

void Demultiplexer::take(const Route& route, Bytes packet) {
  ngtcp2_version_cid ids{};
  if (ngtcp2_pkt_decode_version_cid(&ids, packet.data(), packet.size(), id_bytes) != 0) return;
  const auto line = ids.dcidlen == id_bytes ? connections_.find(key_of(ids.dcid)) : connections_.end();
  std::shared_ptr<QuicLink> link = line != connections_.end() ? line->second.lock() : nullptr;
  if (link && !link->end) {
    link->read(route, packet);
    links_to_flush_.push_back(std::move(link));
  } else if (ids.version == 0 && ids.dcidlen == id_bytes) {
    reset(route, packet, ids);
  } else if (ids.version == NGTCP2_PROTO_VER_V1 && is_open() && !link) {
    handle_initial(route, packet);
  }
}

// A stateless reset is shorter than the packet that caused it, so two servers cannot reset each other in a loop.
void Demultiplexer::reset(const Route& route, Bytes packet, const ngtcp2_version_cid& ids) {
  ngtcp2_cid id;
  ngtcp2_cid_init(&id, ids.dcid, ids.dcidlen);
  std::array<std::uint8_t, NGTCP2_STATELESS_RESET_TOKENLEN> token{};
  make_reset_token(token.data(), secrets_.reset_key, id);
  const std::string noise = random_key();
  Packet answer{};
  send(route, answer.data(),
       ngtcp2_pkt_write_stateless_reset(answer.data(), std::min(answer.size(), packet.size() - 1), token.data(),
                                        bytes_of(noise), noise.size()));
}

void Demultiplexer::flush() {
  std::ranges::sort(links_to_flush_);
  links_to_flush_.erase(std::ranges::unique(links_to_flush_).begin(), links_to_flush_.end());
  for (const std::shared_ptr<QuicLink>& link : links_to_flush_) link->flush();
  links_to_flush_.clear();
  // The links own the socket, so its use count is about their number.
  if (const auto socket = socket_.lock()) socket->set_read_interval(read_interval_for(socket_.use_count()));
}

// Until a Retry has validated the client's address, the server keeps no state, starts no handshake, and sends fewer
// bytes than it received.
void Demultiplexer::handle_initial(const Route& route, Bytes packet) {
  InitialPacket initial{};
  if (ngtcp2_accept(&initial.header, packet.data(), packet.size()) != 0) return;
  const TimePoint now = std::chrono::steady_clock::now();
  const Bytes token = token_of(initial.header);
  if (token.empty()) {
    send_retry(route, initial.header, now);
    return;
  }
  if (ngtcp2_crypto_verify_retry_token(&initial.original_id, token.data(), token.size(), bytes_of(token_key_),
                                       token_key_.size(), initial.header.version, route.remote.data(),
                                       route.remote.size(), &initial.header.dcid, token_lifetime,
                                       timestamp(now)) != 0) {
    refuse(route, initial.header, NGTCP2_INVALID_TOKEN);
    return;
  }
  accept(route, initial, packet);
}

void Demultiplexer::send_retry(const Route& route, const ngtcp2_pkt_hd& header, TimePoint now) {
  const ngtcp2_cid id = random_id();
  std::array<std::uint8_t, NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN> token{};
  const ngtcp2_ssize token_size =
      ngtcp2_crypto_generate_retry_token(token.data(), bytes_of(token_key_), token_key_.size(), header.version,
                                         route.remote.data(), route.remote.size(), &id, &header.dcid, timestamp(now));
  if (token_size < 0) return;
  Packet packet{};
  send(route, packet.data(),
       ngtcp2_crypto_write_retry(packet.data(), packet.size(), header.version, &header.scid, &id, &header.dcid,
                                 token.data(), token_size));
}

void Demultiplexer::refuse(const Route& route, const ngtcp2_pkt_hd& header, std::uint64_t code) {
  Packet packet{};
  send(route, packet.data(),
       ngtcp2_crypto_write_connection_close(packet.data(), packet.size(), header.version, &header.scid, &header.dcid,
                                            code, nullptr, 0));
}

void Demultiplexer::accept(const Route& route, const InitialPacket& initial, Bytes packet) {
  if (connections_.size() >= size_to_tidy_at_) {
    std::erase_if(connections_, [](const auto& entry) { return entry.second.expired(); });
    size_to_tidy_at_ = 2 * connections_.size() + 64;
  }
  auto link = std::make_shared<QuicLink>(io_, counters_);
  link->accept(socket_.lock(), route);
  // Called before the handshake, so that the server's per-address and pending-handshake limits bound the queue too.
  on_accept_(link);
  if (link->end) {
    refuse(route, initial.header, NGTCP2_CONNECTION_REFUSED);
    return;
  }
  connections_[key_of(initial.header.dcid.data)] = link;
  link->start_handshake(work_queue_, route, secrets_, initial, packet);
}

void Demultiplexer::send(const Route& route, const std::uint8_t* packet, ngtcp2_ssize size) {
  if (size > 0) socket_.lock()->send(route, Bytes(packet, size), size);
}

}  // namespace mayfly::detail::quic
