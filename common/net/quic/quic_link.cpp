#include "quic_link.h"

#include <algorithm>
#include <asio/post.hpp>
#include <atomic>
#include <utility>
#include <vector>

#include "address_race.h"
#include "local_address_watch.h"

namespace mayfly::detail::quic {

using std::chrono::steady_clock;

void QuicLink::connect(const Url& url, const Tls& tls) {
  address = url.to_string();
  const auto attempt = [this, tls, name = tls.name_for(url), port = url.port](const asio::ip::address& host,
                                                                              OnFailure on_failure) {
    const auto link = std::make_shared<QuicLink>(io_, counters_);
    link->on_outcome_ = [this, own = link.get(), on_failure = std::move(on_failure)](std::error_code error) {
      error ? on_failure(error) : adopt_later(*own);
    };
    link->connect_to({host, port}, tls, name);
    return Registration(link.get(), [link](QuicLink* own) {
      own->on_outcome_ = nullptr;
      own->abort();
    });
  };
  race_ = race_addresses(io_, url.host, attempt, [this](std::error_code error) { finish(error.message()); });
}

void QuicLink::connect_to(const Endpoint& remote, const Tls& tls, const std::string& name) {
  remote_ = remote;
  try {
    socket_ = std::make_shared<UdpSocket>(io_, *counters_.traffic);
    socket_->connect(remote, receiver());
    connection_ = std::make_unique<Connection>(*this, Route{socket_->local(), remote}, tls, name, steady_clock::now());
  } catch (const std::system_error& error) {
    return report(error.code());
  }
  flush();
}

UdpSocket::Receiver QuicLink::receiver() {
  return {[weak = weak_from_this()](const Route& route, Bytes packet) {
            if (const auto self = weak.lock()) self->read(route, packet);
          },
          [weak = weak_from_this()](std::error_code error) {
            if (const auto self = weak.lock()) self->handle_idle(error);
          }};
}

void QuicLink::handle_idle(std::error_code error) {
  if (end) return;
  if (!error || connection_->end()) {
    flush();
    if (established) report({});
  } else {
    report(error);
    finish(error.message());
  }
}

void QuicLink::report(std::error_code error) {
  if (const auto on_outcome = std::exchange(on_outcome_, nullptr)) on_outcome(error);
}

// The attempt's socket is calling its receiver now, so that cannot be replaced yet.
void QuicLink::adopt_later(QuicLink& attempt) {
  asio::post(io_, [weak = weak_from_this(), weak_attempt = attempt.weak_from_this()] {
    const auto self = weak.lock();
    const auto winner = weak_attempt.lock();
    if (self && winner && self->race_) self->adopt(*winner);
  });
}

void QuicLink::adopt(QuicLink& attempt) {
  // The server has answered, with a refusal or a bad certificate. Its other addresses would do the same.
  if (attempt.end) return finish(*attempt.end);
  socket_ = std::move(attempt.socket_);
  connection_ = std::move(attempt.connection_);
  input = std::move(attempt.input);
  established = true;
  socket_->set_receiver(receiver());
  connection_->move_to(*this);
  address_watch_ = watch_local_address(io_, *this, socket_->local().address(), attempt.remote_.address(),
                                       [this] { finish(std::string(local_address_gone)); });
  race_.reset();
  flush();
}

void QuicLink::accept(std::shared_ptr<UdpSocket> socket, const Route& route) {
  address = Url{"quic", route.remote.address().to_string(), route.remote.port()}.to_string();
  socket_ = std::move(socket);
}

void QuicLink::start_handshake(WorkQueue& work_queue, const Route& route, const ServerSecrets& secrets,
                               const InitialPacket& initial, Bytes packet) {
  work_queue_ = &work_queue;
  submit([link = static_cast<Link*>(this), route, secrets, original_id = initial.original_id,
          bytes = std::vector(packet.begin(), packet.end())](std::unique_ptr<Connection>& connection) {
    // A header points into its packet, so the copy needs its own.
    InitialPacket copy{.header = {}, .original_id = original_id};
    ngtcp2_accept(&copy.header, bytes.data(), bytes.size());
    connection = Connection::accept(link, route, secrets, copy, bytes, steady_clock::now());
  });
}

void QuicLink::submit(std::function<void(std::unique_ptr<Connection>&)> work) {
  struct Outcome {
    std::unique_ptr<Connection> connection;
    std::string failure{};
  };
  const auto outcome = std::make_shared<Outcome>(Outcome{std::move(connection_)});
  job_ = work_queue_->submit(
      [outcome, work = std::move(work)] {
        try {
          work(outcome->connection);
        } catch (const std::exception& error) {
          outcome->connection.reset();
          outcome->failure = error.what();
        }
      },
      [this, outcome] {
        job_.reset();
        connection_ = std::move(outcome->connection);
        connection_ ? flush() : finish(outcome->failure);
        read_held_packets();
      });
}

void QuicLink::read(const Route& route, Bytes packet) {
  // Enough for a ClientHello with post-quantum keys. A client sends any further packet again.
  constexpr std::size_t most_held_packets = 4;
  if (connection_ && !connection_->awaits_hello()) return connection_->read(route, packet, steady_clock::now());
  if (work_queue_ == nullptr || held_packets_.size() == most_held_packets) return;
  held_packets_.push_back({route, {packet.begin(), packet.end()}});
  if (connection_) read_held_packets();
}

void QuicLink::read_held_packets() {
  std::vector<HeldPacket> packets = std::exchange(held_packets_, {});
  if (packets.empty() || !connection_ || !connection_->awaits_hello()) return;
  submit([packets = std::move(packets)](std::unique_ptr<Connection>& connection) {
    for (const auto& [route, bytes] : packets) connection->read(route, bytes, steady_clock::now());
  });
}

void QuicLink::flush() {
  if (end) {
    output.release();
    datagram_output = {};
  }
  if (!connection_) return;
  const TimePoint now = steady_clock::now();
  PacketBatch batch(*socket_);
  connection_->open_window();
  connection_->write(batch, now);
  batch.send();
  connection_->end() ? finish(*connection_->end()) : set_timer(now);
}

void QuicLink::resume_reading() {
  if (connection_ && connection_->open_window()) flush();
}

// The other end closes the connection when it sees FIN, which confirms that it has received all earlier data.
void QuicLink::close() {
  if (end || is_closing_) return;
  if (!established) {
    abort();
    return;
  }
  is_closing_ = true;
  ++std::atomic_ref(*counters_.closing_links);
  linger_.expires_after(longest_linger);
  linger_.async_wait([self = shared_from_this()](std::error_code /*error*/) { self->abort(); });
  datagram_output = {};
  connection_->end_stream();
  flush();
}

void QuicLink::abort() { finish("it was given up"); }

std::size_t QuicLink::unsent_bytes() const {
  return output.size() + (connection_ ? connection_->send_buffer().unsent_size() : 0);
}

std::size_t QuicLink::memory() const { return Link::memory() + (connection_ ? connection_->send_buffer().size() : 0); }

// ngtcp2 reports the fate only of datagrams, so each call sends an empty one, in case there are no others.
PacketCounts QuicLink::count_packets() {
  if (!carries_datagrams()) return {};
  const PacketCounts counts = connection_->datagram_counts();
  if (datagram_output.empty() && !is_closing_) datagram_output.push({});
  flush();
  return counts;
}

// Most deadlines move later before they pass, and firing early is harmless. So the timer is re-armed only for an
// earlier deadline, and a distant one is rounded down, which lets the timers of many links share a wake-up.
void QuicLink::set_timer(TimePoint now) {
  using std::chrono::milliseconds;
  using CoarseStep = std::chrono::duration<std::int64_t, std::ratio<8, 1000>>;
  const TimePoint deadline = connection_->deadline();
  if (deadline >= timer_due_) return;
  const TimePoint soonest = now + milliseconds{1};
  TimePoint due = std::chrono::floor<CoarseStep>(deadline);
  if (due < soonest) due = std::chrono::ceil<milliseconds>(std::max(deadline, soonest));
  if (due >= timer_due_) return;
  timer_.expires_at(timer_due_ = due);
  timer_.async_wait([weak = weak_from_this()](std::error_code error) {
    const auto self = weak.lock();
    if (!error && self) self->handle_timer();
  });
}

void QuicLink::handle_timer() {
  timer_due_ = TimePoint::max();
  if (!connection_) return;
  const TimePoint now = steady_clock::now();
  if (now < connection_->deadline()) {
    set_timer(now);
    return;
  }
  connection_->handle_deadline(now);
  flush();
}

void QuicLink::finish(std::string why) {
  if (end) return;
  end = std::move(why);
  if (connection_) {
    PacketBatch batch(*socket_);
    connection_->write_close(batch, steady_clock::now());
    batch.send();
  }
  race_.reset();
  address_watch_.reset();
  job_.reset();
  connection_.reset();
  socket_.reset();
  output.release();
  datagram_output = {};
  if (std::exchange(is_closing_, false)) --std::atomic_ref(*counters_.closing_links);
  linger_.cancel();
  report({});
}

}  // namespace mayfly::detail::quic
