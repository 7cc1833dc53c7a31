#include "client/client_access.h"
#include "client_table.h"
#include "options.h"

namespace mayfly::detail {

static_assert(static_cast<int>(ClientState::Reconnecting) == MAYFLY_RECONNECTING &&
              static_cast<int>(DisconnectReason::Unavailable) == MAYFLY_REASON_UNAVAILABLE);

extern "C" {

mayfly_status mayfly_create(const mayfly_client_options* options, mayfly_client* client) {
  return guard([&] {
    *not_null(client, "the pointer for the client") = {};
    *client = add_client(std::make_unique<ApiClient>(read_options(options)));
  });
}

mayfly_status mayfly_destroy(mayfly_client client) {
  return guard([&] { ClientLock(client).take().reset(); });
}

mayfly_status mayfly_connect(mayfly_client client, const char* url, const mayfly_string* join_payload) {
  return act(client, [&](ApiClient& self) {
    const ClientOptions& options = ClientAccess::options(self.client());
    const std::string_view payload = join_payload != nullptr
                                         ? view_of(join_payload->data, join_payload->size, "join_payload")
                                         : options.join_payload;
    self.require_no_group();
    require_ok(self.client().connect(url != nullptr ? url : options.url, std::string(payload)));
  });
}

mayfly_status mayfly_disconnect(mayfly_client client) {
  return act(client, [](ApiClient& self) {
    self.require_no_group();
    self.client().disconnect();
  });
}

mayfly_status mayfly_drain(mayfly_client client) {
  return act(client, [](ApiClient& self) {
    self.require_no_group();
    self.client().drain();
  });
}

mayfly_status mayfly_set_token(mayfly_client client, const char* token) {
  return act(client, [&](ApiClient& self) { require_ok(self.client().set_token(not_null(token, "the token"))); });
}

mayfly_status mayfly_wait(mayfly_client client, double seconds) {
  return act(client, [&](ApiClient& self) {
    constexpr double longest = 60;
    if (!(seconds <= longest)) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "mayfly_wait() takes at most 60 seconds");
    // A frame that has overrun leaves a negative time.
    self.client().wait(std::chrono::round<Duration>(Seconds(std::max(seconds, 0.0))));
  });
}

mayfly_status mayfly_get_state(mayfly_client client, std::int32_t* state) {
  return answer(client, state, [](ApiClient& self) { return static_cast<std::int32_t>(self.client().state()); });
}

mayfly_status mayfly_get_connection(mayfly_client client, const mayfly_connection** connection) {
  return answer(client, connection, [](ApiClient& self) {
    static const Connection none;
    const Client& peer = self.client();
    const auto* found = self.world().find<Connection>(self.world().connection());
    const Connection& link = found != nullptr ? *found : none;
    const Traffic traffic = peer.traffic();
    return self.memory().copy(mayfly_connection{
        static_cast<std::int32_t>(peer.state()), peer.synchronized(), peer.server_tick(), traffic.bytes_sent,
        traffic.bytes_received, self.to_c(link.identity), self.memory().string(link.address),
        peer.room() != nullptr ? self.memory().copy(self.to_c(*peer.room())) : nullptr});
  });
}

mayfly_status mayfly_begin_frame(mayfly_client client, const mayfly_frame** frame) {
  return offer(client, frame, [](ApiClient& self) { return self.begin_frame(); });
}

mayfly_status mayfly_end_frame(mayfly_client client) {
  return act(client, [](ApiClient& self) { self.end_frame(); });
}
}

}  // namespace mayfly::detail
