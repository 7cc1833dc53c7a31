#include "net/url.h"

#include <gmock/gmock.h>

namespace mayfly::detail {
namespace {

TEST(Url, ReadsNamesAndBothKindsOfAddress) {
  for (const char* text : {"tcp://localhost:1", "tcp://10.0.0.1:65535", "tcp://[::1]:0"}) {
    EXPECT_EQ(Url::parse(text).value().to_string(), text);
  }
}

TEST(Url, AWebSocketsHasADefaultPortAndMayHaveAPath) {
  for (const auto& [text, whole, authority] : {std::tuple{"ws://a", "ws://a:80", "a"},
                                               {"WSS://a/", "wss://a:443", "a"},
                                               {"wss://[::1]/Play/?x=1:2", "wss://[::1]:443/Play/?x=1:2", "[::1]"},
                                               {"ws://a:443?x", "ws://a:443/?x", "a:443"}}) {
    EXPECT_EQ(Url::parse(text).value().to_string(), whole);
    EXPECT_EQ(Url::parse(text).value().authority(), authority);
  }
}

TEST(Url, NamesWhatIsWrong) {
  for (const auto& [text, cause] : {std::pair{"localhost:7777", "start with a scheme"},
                                    {"http://localhost:80", "the scheme must be"},
                                    {"tcp://localhost", "needs a port"},
                                    {"tcp://[::1]", "needs a port"},
                                    {"tcp://::1:7777", "in brackets"},
                                    {"tcp://:7777", "needs a host"},
                                    {"tcp://a b:7777", "needs a host"},
                                    {"ws:///play", "needs a host"},
                                    {"ws://user@a/", "needs a host"},
                                    {"ws://a/b\r\nCookie: c", "percent-encoded"},
                                    {"ws://a/#b", "no #"},
                                    {"tcp://localhost:65536", "from 0 to 65535"},
                                    {"tcp://localhost:7777/lobby", "from 0 to 65535"}}) {
    const Result<Url> url = Url::parse(text);
    ASSERT_FALSE(url) << text;
    EXPECT_THAT(url.error().message, ::testing::HasSubstr(cause));
  }
}

TEST(Url, AListMayHaveSpacesButNoEmptyPart) {
  EXPECT_EQ(detail::Url::parse_list("quic://a:1 , tls://b:2").value().at(0).to_string(), "quic://a:1");
  EXPECT_EQ(detail::Url::parse_list("quic://a:1,tls://b:2").value().at(1).to_string(), "tls://b:2");
  for (const char* text : {"", "tcp://a:1,", ",tcp://a:1", "tcp://a:1,b"})
    EXPECT_FALSE(detail::Url::parse_list(text)) << text;
}

}  // namespace
}  // namespace mayfly::detail
