#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "end_to_end/tcp_relay.h"
#include "end_to_end/udp_relay.h"

namespace mayfly {

/// Its parameter is a URL's scheme.
using TransportTest = ::testing::TestWithParam<std::string>;

#define RUN_ON_EACH_TRANSPORT(suite)                                              \
  INSTANTIATE_TEST_SUITE_P(EndToEnd, suite, ::testing::Values(MAYFLY_TRANSPORTS), \
                           [](const auto& test) { return test.param; })

inline std::unique_ptr<Relay> make_relay(const std::string& server_url, const char* from) {
  if (server_url.starts_with("quic")) return std::make_unique<UdpRelay>(server_url, from);
  return std::make_unique<TcpRelay>(server_url, from);
}

}  // namespace mayfly
