// The upgrade and the framing, on links whose bytes the test carries.

#include <gmock/gmock.h>

#include "net/websocket.h"
#include "support/byte_link.h"
#include "websocket/raw_peer.h"

namespace mayfly::websocket {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// A WebSocket link, and the raw bytes on its other side.
struct End {
  /// Returns what the link sends in answer.
  std::string feed(std::string_view bytes) const {
    socket->receive(bytes, {});
    while (link->decode() != 0) {
    }
    return socket->take_output();
  }

  std::shared_ptr<detail::ByteLink> socket;
  std::shared_ptr<detail::Link> link;
};

End server_end(const WebSocketOptions& options = {}, const std::string& peer = "tcp://192.0.2.1:5000") {
  const auto socket = std::make_shared<detail::ByteLink>(peer);
  return {socket, detail::WebSocketAcceptor::make(options).value().accept(socket, "ws")};
}

End open_server_end() {
  End server = server_end();
  server.feed(upgrade_request());
  return server;
}

End client_end(const std::string& url = "ws://game.example") {
  const auto socket = std::make_shared<detail::ByteLink>(url);
  return {socket, detail::connect_websocket(socket, detail::Url::parse(url).value())};
}

std::string replaced(std::string whole, const std::string& part, const std::string& by) {
  return whole.replace(whole.find(part), part.size(), by);
}

TEST(WebSocketUpgrade, TheAnswerIsThatOfTheRfcHoweverTheRequestIsSplit) {
  const std::string request = upgrade_request() + frame(binary, "early");
  for (std::size_t split = 0; split < request.size(); ++split) {
    const End server = server_end();
    std::string answer = server.feed(request.substr(0, split));
    answer += server.feed(request.substr(split));
    ASSERT_THAT(answer, StartsWith("HTTP/1.1 101 "));
    ASSERT_THAT(answer, HasSubstr("Sec-WebSocket-Accept: " + std::string(sample_accept) + "\r\n"));
    ASSERT_EQ(server.link->input.view(), "early");
  }
}

TEST(WebSocketUpgrade, LetterCaseListsAndOffersAreTakenAsBrowsersAndProxiesWriteThem) {
  std::string request = upgrade_request("Sec-WebSocket-Extensions: permessage-deflate\r\nCookie: a=\xC3\xA9\r\n");
  request = replaced(request, "Connection: Upgrade", "connection:keep-alive,\tUPGRADE ");
  const std::string answer = server_end().feed(replaced(request, "Upgrade: websocket", "UPGRADE: WebSocket"));
  EXPECT_THAT(answer, StartsWith("HTTP/1.1 101 "));
  EXPECT_THAT(answer, Not(HasSubstr("deflate")));
}

TEST(WebSocketUpgrade, ABadRequestGetsItsStatusAndEndsTheLink) {
  const std::string good = upgrade_request();
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {"MFLY", "400", "tcp://"},
      {"\x16\x03\x01", "400", "TLS"},
      {"POST", "400", "does not speak WebSocket"},
      {"GET / HTTP/1.1\r\nHost: a\r\n\r\n", "426", "not an upgrade"},
      {replaced(good, "HTTP/1.1", "HTTP/1.0"), "426", "HTTP/1.1"},
      {replaced(good, "Version: 13", "Version: 8"), "426", "not an upgrade"},
      {replaced(good, "==", ""), "400", "Key"},
      {upgrade_request("Sec-WebSocket-Key: " + std::string(sample_key) + "\r\n"), "400", "Key"},
      {upgrade_request("Origin : https://evil.example\r\n"), "400", "malformed"},
      {upgrade_request("A: b\r\n Origin: https://evil.example\r\n"), "400", "malformed"},
      {upgrade_request("A: b\nOrigin: https://evil.example\r\n"), "400", "malformed"},
      {"GET /" + std::string(40'000, 'x'), "431", "32 KiB"}};
  for (const auto& [request, status, cause] : cases) {
    const End server = server_end();
    EXPECT_THAT(server.feed(request), StartsWith(std::string("HTTP/1.1 ") + status)) << cause;
    EXPECT_THAT(server.link->end.value_or(""), HasSubstr(cause));
    EXPECT_TRUE(server.socket->is_closed() && !server.link->established);
  }
}

TEST(WebSocketUpgrade, OnlyPagesOfLoopbackAndOfTheListGetIn) {
  const auto admits = [](const std::vector<std::string>& list, const std::string& origin) {
    const std::string answer = server_end({.origins = list}).feed(upgrade_request("Origin: " + origin + "\r\n"));
    EXPECT_THAT(answer, ::testing::AnyOf(StartsWith("HTTP/1.1 101"), StartsWith("HTTP/1.1 403")));
    return answer.starts_with("HTTP/1.1 101");
  };
  const std::vector<std::string> list{"HTTPS://Play.Example:443/", "https://*.games.example", "app://shell"};
  for (const char* origin : {"http://localhost:5173", "https://127.0.0.1", "http://[::1]:8080"})
    EXPECT_TRUE(admits({}, origin) && admits(list, origin)) << origin;
  for (const char* origin : {"https://play.example", "https://a.b.games.example", "app://shell"})
    EXPECT_TRUE(!admits({}, origin) && admits(list, origin)) << origin;
  // The first is the request's own Host, which a page has after DNS rebinding.
  for (const char* origin :
       {"http://game.example", "", "null", "file://", "http://play.example", "https://play.example:8443",
        "https://play.example.evil.example", "https://evilgames.example", "https://games.example",
        "http://localhost.evil.example", "http://127.0.0.1.evil.example", "http://localhost@evil.example",
        "http://localhost\r\nOrigin: https://evil.example", "https://evil.example\r\nOrigin: a.games.example"})
    EXPECT_TRUE(!admits(list, origin) && admits({"*"}, origin)) << origin;
}

TEST(WebSocketUpgrade, AMistakeInTheOptionsIsNamed) {
  for (const char* origin : {"", "play.example", "https://play.example/game", "https://a*.example", "null"})
    EXPECT_THAT(detail::WebSocketAcceptor::make({.origins = {origin}}).error().message, HasSubstr("bad origin"));
  for (const char* proxy : {"", "localhost", "10.0.0.0/33", "10.0.0.0/", "::1/129"})
    EXPECT_THAT(detail::WebSocketAcceptor::make({.trusted_proxies = {proxy}}).error().message, HasSubstr("bad proxy"));
}

TEST(WebSocketUpgrade, AForwardedAddressIsBelievedOnlyFromNamedProxies) {
  const auto address_of = [](const std::string& peer, const std::string& forwarded) {
    const End server = server_end({.trusted_proxies = {"10.0.0.0/8", "2001:db8::1"}}, "tcp://" + peer + ":5000");
    server.feed(upgrade_request(forwarded.empty() ? "" : "X-Forwarded-For: " + forwarded + "\r\n"));
    return server.link->end.value_or(server.link->address);
  };
  EXPECT_EQ(address_of("192.0.2.1", "203.0.113.9"), "ws://192.0.2.1:5000");
  EXPECT_EQ(address_of("192.0.2.1", "nonsense"), "ws://192.0.2.1:5000");
  EXPECT_EQ(address_of("10.1.2.3", ""), "ws://10.1.2.3:5000");
  EXPECT_EQ(address_of("10.1.2.3", "203.0.113.9"), "ws://203.0.113.9:0");
  EXPECT_EQ(address_of("[::ffff:10.1.2.3]", "203.0.113.9:443"), "ws://203.0.113.9:0");
  EXPECT_EQ(address_of("[2001:db8::1]", "2001:DB8::2"), "ws://[2001:db8::2]:0");
  EXPECT_EQ(address_of("10.1.2.3", "forged, 127.0.0.1, 203.0.113.9, 10.0.0.7"), "ws://203.0.113.9:0");
  EXPECT_EQ(address_of("10.1.2.3", "127.0.0.1\r\nX-Forwarded-For: 203.0.113.9"), "ws://203.0.113.9:0");
  EXPECT_THAT(address_of("10.1.2.3", "unknown"), HasSubstr("does not end with an address"));
}

TEST(WebSocketUpgrade, AClientSendsNothingUntilTheAnswerMatches) {
  const End client = client_end("ws://game.example:8080/play?v=2");
  client.link->write("hello");
  const std::string request = client.feed("");
  EXPECT_THAT(request, StartsWith("GET /play?v=2 HTTP/1.1\r\nHost: game.example:8080\r\n"));
  EXPECT_THAT(request, ::testing::EndsWith("\r\n\r\n"));
  const End server = server_end();
  server.feed(client.feed(server.feed(request)));
  EXPECT_EQ(server.link->input.view(), "hello");

  const std::string others_answer = server_end().feed(upgrade_request());
  for (const auto& [answer, cause] : {std::pair{others_answer, "does not match"},
                                      {"HTTP/1.1 502 Bad Gateway\r\n\r\n", "502 Bad Gateway"},
                                      {"MFLY", "tcp://"},
                                      {"HTTP/1.1 " + std::string(40'000, 'x'), "32 KiB"}}) {
    const End refused = client_end();
    refused.link->write("hello");
    refused.feed("");
    EXPECT_EQ(refused.feed(answer), "");
    EXPECT_THAT(refused.link->end.value_or(""), HasSubstr(cause));
  }
}

TEST(WebSocketFrames, MessagesOfAnySizeAndFragmentsJoinIntoOneStream) {
  const std::string medium(200, 'm');
  const std::string large(70'000, 'l');
  const std::string frames = frame(binary, "") + frame(first_fragment, "a") + frame(pong, "unasked") +
                             frame(fragment, medium) + frame(last_fragment, "b") + frame(binary, large);
  for (const std::size_t piece : {1, 7, 5000, 100'000}) {
    const End server = open_server_end();
    server.link->input_limit = 1'000'000;
    for (std::size_t start = 0; start < frames.size(); start += piece) server.feed(frames.substr(start, piece));
    EXPECT_EQ(server.link->input.view(), "a" + medium + "b" + large);
    EXPECT_FALSE(server.link->end);
  }
}

TEST(WebSocketFrames, WhatIsSentIsInMessagesOf16KiB) {
  const End server = open_server_end();
  const std::string piece(16'384, 'x');
  server.link->write(piece + "y");
  server.link->close();
  EXPECT_EQ(server.feed(""), frame(binary, piece, false) + frame(binary, "y", false) + frame(close, "\x03\xE8", false));
}

TEST(WebSocketFrames, AViolationEndsTheLinkAfterWhatCameBefore) {
  const std::pair<std::string, std::string> cases[] = {
      {frame(binary, "x", false), "\x03\xEA"}, {frame(binary | 0x40, "x"), "\x03\xEA"},
      {frame(0x83, "x"), "\x03\xEA"},          {frame(0x8B, ""), "\x03\xEA"},
      {frame(last_fragment, "x"), "\x03\xEA"}, {frame(first_fragment, "") + frame(binary, "x"), "\x03\xEA"},
      {frame(ping & 0x7F, ""), "\x03\xEA"},    {frame(ping, std::string(126, 'x')), "\x03\xEA"},
      {frame(text, "x"), "\x03\xEB"},          {frame(close, "\x03\xE9"), "\x03\xE8"}};
  for (const auto& [violation, code] : cases) {
    const End server = open_server_end();
    EXPECT_EQ(server.feed(frame(binary, "before") + violation + frame(binary, "after")), frame(close, code, false));
    EXPECT_EQ(server.link->input.view(), "before");
    EXPECT_TRUE(server.link->end);
  }
}

TEST(WebSocketFrames, PingsAreAnsweredButCannotFillTheOutput) {
  const End server = open_server_end();
  EXPECT_EQ(server.feed(frame(ping, "one")), frame(pong, "one", false));
  for (int count = 0; count < 1000; ++count) {
    server.socket->receive(frame(ping, std::to_string(count)), {});
    server.link->decode();
  }
  EXPECT_EQ(server.socket->take_output(), frame(pong, "0", false));
  EXPECT_EQ(server.feed(""), frame(pong, "999", false));
}

TEST(WebSocketFrames, AClaimedLengthCostsNothingAndAFullInputStopsTheReading) {
  const End server = open_server_end();
  server.feed(std::string("\x82\xFF\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0", 14));
  EXPECT_LT(server.link->memory(), 1000U);
  server.link->input_limit = 100;
  server.feed(std::string(1'000'000, 'x'));
  EXPECT_LE(server.link->input.size(), 32U * 1024);
  EXPECT_TRUE(server.socket->input_full());
}

}  // namespace
}  // namespace mayfly::websocket
