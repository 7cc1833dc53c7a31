// Linked with --wrap=gnutls_init, to pad a real client's ClientHello and to see where a real server signs.

#include <gnutls/gnutls.h>
#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>

#include "net/network.h"
#include "net/tls.h"
#include "support/keys.h"

namespace {

std::size_t padding_bytes = 0;
std::atomic<std::thread::id> signing_thread;

int send_padding(gnutls_session_t /*session*/, gnutls_buffer_t extension) {
  const std::string padding(padding_bytes, '\0');
  gnutls_buffer_append_data(extension, padding.data(), padding.size());
  return static_cast<int>(padding.size());
}

int note_signing(gnutls_session_t, unsigned, unsigned, unsigned, const gnutls_datum_t*) {
  signing_thread = std::this_thread::get_id();
  return 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker sets these names
extern "C" int __real_gnutls_init(gnutls_session_t* session, unsigned flags);
extern "C" int __wrap_gnutls_init(gnutls_session_t* session, unsigned flags) {
  const int code = __real_gnutls_init(session, flags);
  if ((flags & GNUTLS_SERVER) != 0) {
    gnutls_handshake_set_hook_function(*session, GNUTLS_HANDSHAKE_CERTIFICATE_VERIFY, GNUTLS_HOOK_POST, note_signing);
  } else {
    constexpr int private_extension = 0xFF77;
    gnutls_session_ext_register(*session, "padding", private_extension, GNUTLS_EXT_TLS, nullptr, send_padding, nullptr,
                                nullptr, nullptr, GNUTLS_EXT_FLAG_TLS | GNUTLS_EXT_FLAG_CLIENT_HELLO);
  }
  return code;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace mayfly {
namespace {

TEST(QuicHello, HoweverManyPacketsItTakesItIsAnsweredOffThePollingThread) {
  using std::chrono::steady_clock;
  const Keys keys;
  const detail::Tls servers = detail::Tls::for_server(keys.tls).value();
  const detail::Tls clients = detail::Tls::for_client({.fingerprint = keys.fingerprint}).value();
  for (const std::size_t padding : {0, 1500, 3000, 9000}) {
    SCOPED_TRACE(padding);
    padding_bytes = padding;
    signing_thread = std::this_thread::get_id();
    const std::unique_ptr<detail::Network> network = detail::make_socket_network();
    std::shared_ptr<detail::Link> accepted;
    const detail::Network::Listener listener =
        network->listen({"quic", "127.0.0.1", 0}, [&](const auto& link) { accepted = link; }, &servers).value();
    const std::shared_ptr<detail::Link> client = network->connect(listener.url, &clients);
    client->write("hello");
    const auto has_arrived = [&] { return accepted && !accepted->input.empty(); };
    for (const auto end = steady_clock::now() + std::chrono::seconds{30}; !has_arrived() && steady_clock::now() < end;)
      network->poll_until(steady_clock::now() + std::chrono::milliseconds{1});
    EXPECT_TRUE(has_arrived());
    EXPECT_NE(signing_thread, std::this_thread::get_id());
  }
}

}  // namespace
}  // namespace mayfly
