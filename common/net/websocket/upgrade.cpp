#include "upgrade.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>

#include "base/printable.h"
#include "http_head.h"

namespace mayfly::detail::websocket {
namespace {

using Outcome = Upgrade::Outcome;

constexpr std::size_t key_bytes = 16;
constexpr std::size_t encoded_key_size = 24;

template <std::size_t size>
std::string to_base64(const std::array<unsigned char, size>& bytes) {
  std::array<unsigned char, 2 * size> text{};
  return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), bytes.data(), size)};
}

std::string accept_value_of(const std::string& key) {
  const std::string salted = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  EVP_Digest(salted.data(), salted.size(), digest.data(), nullptr, EVP_sha1(), nullptr);
  return to_base64(digest);
}

bool could_start_with(std::string_view arrived, std::string_view start) {
  return start.starts_with(arrived.substr(0, start.size()));
}

/// For bytes that are not the expected HTTP.
std::string describe_stranger(std::string_view arrived) {
  if (arrived.starts_with('\x15') || arrived.starts_with('\x16')) return "the other end speaks TLS, and this one ws://";
  if (arrived.starts_with('M')) return "the other end speaks tcp:// or tls://, and this one WebSocket";
  return "the other end does not speak WebSocket";
}

/// Nothing of the request is repeated in it.
std::string error_response(std::string_view status) {
  constexpr std::string_view text = "This is a Mayfly server, which speaks only WebSocket.\n";
  const bool names_protocol = status.starts_with("426");
  return fmt::format("HTTP/1.1 {}\r\n{}Connection: close\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\r\n{}",
                     status, names_protocol ? "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" : "",
                     names_protocol ? text.size() : 0, names_protocol ? text : "");
}

Outcome refusal(std::string_view status, std::string why) { return {error_response(status), std::move(why)}; }

bool switches_to_websocket(const HttpHead& head) {
  return head.lists("upgrade", "websocket") && head.lists("connection", "upgrade");
}

std::string quote_field(std::string_view text) { return "'" + printable(text.substr(0, 200)) + "'"; }

}  // namespace

ClientUpgrade::ClientUpgrade(Url url) : url_(std::move(url)) {
  std::array<unsigned char, key_bytes> key{};
  if (RAND_bytes(key.data(), key.size()) != 1) throw std::runtime_error("no random bytes for a WebSocket key");
  key_ = to_base64(key);
}

std::string ClientUpgrade::request() const {
  return fmt::format(
      "GET {} HTTP/1.1\r\nHost: {}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: {}\r\n"
      "Sec-WebSocket-Version: 13\r\n\r\n",
      url_.path.empty() ? "/" : url_.path, url_.authority(), key_);
}

std::optional<Outcome> ClientUpgrade::read(std::string_view head) const {
  if (!could_start_with(head, "HTTP/1.")) return Outcome{.failure = describe_stranger(head)};
  if (head.size() > max_head_bytes) return Outcome{.failure = "the answer to the WebSocket upgrade is over 32 KiB"};
  if (!head.ends_with(end_of_head)) return std::nullopt;
  const std::optional<HttpHead> response = HttpHead::parse(head);
  if (!response) return Outcome{.failure = "the answer to the WebSocket upgrade is malformed"};
  if (!response->first_line().starts_with("HTTP/1.1 101"))
    return Outcome{.failure = "the WebSocket upgrade was answered with " + quote_field(response->first_line())};
  if (!switches_to_websocket(*response) || response->field("sec-websocket-accept") != accept_value_of(key_) ||
      response->field("sec-websocket-extensions") || response->field("sec-websocket-protocol"))
    return Outcome{.failure = "the answer to the WebSocket upgrade does not match the request"};
  return Outcome{};
}

std::optional<Outcome> ServerUpgrade::read(std::string_view head) const {
  constexpr std::string_view bad_request = "400 Bad Request";
  if (!could_start_with(head, "GET ")) return refusal(bad_request, describe_stranger(head));
  if (head.size() > max_head_bytes)
    return refusal("431 Request Header Fields Too Large", "its HTTP request is over 32 KiB");
  if (!head.ends_with(end_of_head)) return std::nullopt;
  const std::optional<HttpHead> request = HttpHead::parse(head);
  if (!request) return refusal(bad_request, "its HTTP request is malformed");
  if (!request->first_line().ends_with(" HTTP/1.1") || !switches_to_websocket(*request) ||
      request->field("sec-websocket-version") != "13") {
    return refusal("426 Upgrade Required",
                   "its HTTP request is not an upgrade to WebSocket; a proxy must use HTTP/1.1, and pass on Upgrade "
                   "and Connection");
  }
  const std::string key = request->field("sec-websocket-key").value_or("");
  if (key.size() != encoded_key_size) return refusal(bad_request, "its Sec-WebSocket-Key is malformed");
  if (const std::optional<std::string> origin = request->field("origin"); origin && !policy_->origins.contains(*origin))
    return refusal("403 Forbidden", "it is a page of " + quote_field(*origin) + ", which --allow-origin does not name");
  const bool has_address = request->field("x-forwarded-for").has_value();
  const bool is_proxied = has_address || request->field("forwarded") || request->field("x-real-ip");
  if (is_proxied && policy_->refuses_proxies)
    return refusal("403 Forbidden", "it came through a proxy, which needs tokens and --trusted-proxy");
  if (is_proxied && !has_address && policy_->proxies.contains(peer_host_))
    return refusal(bad_request, "the proxy must give the client's address in X-Forwarded-For");
  const std::optional<std::string> client =
      policy_->proxies.find_client(peer_host_, request->field("x-forwarded-for").value_or(""));
  if (!client) return refusal(bad_request, "the proxy's X-Forwarded-For does not end with an address");
  return Outcome{
      .reply =
          "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " +
          accept_value_of(key) + "\r\n\r\n",
      .forwarded_host = client != peer_host_ ? client : std::nullopt};
}

std::string unavailable_response() { return error_response("503 Service Unavailable"); }

}  // namespace mayfly::detail::websocket
