#pragma once

#include <ngtcp2/ngtcp2.h>

#include <cstdint>
#include <span>

// Hides the differences between ngtcp2 0.12 and 1.x.
namespace mayfly::detail::quic {

#if NGTCP2_VERSION_NUM < 0x010000

/// ngtcp2 0.12 arms no probe timer for packets that hold only datagrams, so it stops sending for good once a congestion
/// window of them is lost. One byte of stream data in each packet arms the timer.
inline constexpr bool datagrams_need_stream_data = true;

using CloseReason = ngtcp2_connection_close_error;
inline constexpr auto set_no_error = ngtcp2_connection_close_error_default;
inline constexpr auto set_library_error = ngtcp2_connection_close_error_set_transport_error_liberr;
inline constexpr auto set_tls_alert = ngtcp2_connection_close_error_set_transport_error_tls_alert;

inline std::uint64_t remote_close_code(ngtcp2_conn* connection) {
  CloseReason reason{};
  ngtcp2_conn_get_connection_close_error(connection, &reason);
  return reason.error_code;
}

inline std::uint64_t bytes_in_flight(ngtcp2_conn* connection) {
  ngtcp2_conn_stat state;
  ngtcp2_conn_get_conn_stat(connection, &state);
  return state.bytes_in_flight;
}

inline std::span<const std::uint8_t> token_of(const ngtcp2_pkt_hd& header) {
  return {header.token.base, header.token.len};
}

inline void note_retry_token(const ngtcp2_pkt_hd& header, ngtcp2_settings& settings,
                             ngtcp2_transport_params& /*params*/) {
  settings.token = header.token;
}

#else

inline constexpr bool datagrams_need_stream_data = false;

using CloseReason = ngtcp2_ccerr;
inline constexpr auto set_no_error = ngtcp2_ccerr_default;
inline constexpr auto set_library_error = ngtcp2_ccerr_set_liberr;
inline constexpr auto set_tls_alert = ngtcp2_ccerr_set_tls_alert;

inline std::uint64_t remote_close_code(ngtcp2_conn* connection) {
  return ngtcp2_conn_get_ccerr(connection)->error_code;
}

inline std::uint64_t bytes_in_flight(ngtcp2_conn* connection) {
  ngtcp2_conn_info state;
  ngtcp2_conn_get_conn_info(connection, &state);
  return state.bytes_in_flight;
}

inline std::span<const std::uint8_t> token_of(const ngtcp2_pkt_hd& header) { return {header.token, header.tokenlen}; }

inline void note_retry_token(const ngtcp2_pkt_hd& header, ngtcp2_settings& settings, ngtcp2_transport_params& params) {
  settings.token = header.token;
  settings.tokenlen = header.tokenlen;
  settings.token_type = NGTCP2_TOKEN_TYPE_RETRY;
  params.original_dcid_present = 1;
}

#endif

}  // namespace mayfly::detail::quic
