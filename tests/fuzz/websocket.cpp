// Both ends of a WebSocket: the upgrade, origins, forwarded addresses and frames. The first byte picks the end, and
// whether a good upgrade comes first. What a link does must not depend on how its input is split.

#include "net/websocket.h"
#include "fuzz/fuzz.h"
#include "support/byte_link.h"
#include "websocket/raw_peer.h"

namespace mayfly::fuzz {
namespace {

using namespace mayfly::websocket;

struct Outcome {
  bool operator==(const Outcome&) const = default;

  bool is_established;
  bool has_ended;
  std::string address;
  std::string payload;
};

const detail::WebSocketAcceptor& acceptor() {
  static const auto made = detail::WebSocketAcceptor::make(
      {.origins = {"https://play.example", "https://*.games.example"}, .trusted_proxies = {"10.0.0.0/8", "::1"}});
  return made.value();
}

void feed(detail::ByteLink& socket, detail::Link& link, std::string_view bytes) {
  socket.receive(bytes, {});
  while (link.decode() != 0) {
  }
}

Outcome run(bool is_server, bool starts_open, std::string_view bytes, std::size_t piece) {
  const auto socket = std::make_shared<detail::ByteLink>("tcp://10.0.0.1:5000");
  const std::shared_ptr<detail::Link> link =
      is_server ? acceptor().accept(socket, "ws") : detail::connect_websocket(socket, {"ws", "game.example", 80});
  if (starts_open && is_server) feed(*socket, *link, upgrade_request());
  if (starts_open && !is_server) {
    const auto far_socket = std::make_shared<detail::ByteLink>("tcp://10.0.0.2:5000");
    feed(*far_socket, *acceptor().accept(far_socket, "ws"), socket->take_output());
    feed(*socket, *link, far_socket->take_output());
  }
  require(link->established == starts_open, "a good upgrade succeeds");
  for (std::size_t start = 0; start < bytes.size(); start += piece) feed(*socket, *link, bytes.substr(start, piece));
  require(link->input.size() <= bytes.size(), "a payload is no longer than its frames");
  require(link->established || link->input.empty(), "nothing gets through before the upgrade");
  require(link->unsent_bytes() < 1000, "the answers are bounded");
  require(detail::Url::parse(link->address).has_value(), "the address is a URL");
  return {link->established, link->end.has_value(), link->address, std::string(link->input.view())};
}

}  // namespace

std::vector<std::string> examples() {
  const auto frames = [](bool is_masked) {
    return frame(first_fragment, "MF", is_masked) + frame(ping, "p", is_masked) +
           frame(last_fragment, std::string(300, 'x'), is_masked) + frame(close, "\x03\xE8", is_masked);
  };
  return {
      "\x01\x05" + upgrade_request("Origin: https://a.games.example:443\r\n") + frames(true),
      "\x01\x01" + upgrade_request("Origin: http://[::1]:80\r\nX-Forwarded-For: 192.0.2.1:5, [::1]:6, 10.0.0.2\r\n"),
      "\x03\x02" + frames(true), "\x02\x03" + frames(false),
      "\x04\x07HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Accept: x\r\n\r\n"};
}

void try_input(std::string_view input) {
  const unsigned choice = take_byte(input);
  const std::size_t piece = 1 + take_byte(input);
  const auto outcome = [&](std::size_t size) { return run((choice & 1U) != 0, (choice & 2U) != 0, input, size); };
  require(outcome(piece) == outcome(SIZE_MAX / 2), "the pieces make no difference");
}

}  // namespace mayfly::fuzz
