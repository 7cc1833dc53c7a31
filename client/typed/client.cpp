#include "mayfly/client.h"

#include <array>
#include <utility>

#include "client_access.h"
#include "client_impl.h"
#include "log/logger.h"
#include "net/conditioner.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): it implements the public class with detail's

namespace {

ClientOptions checked(ClientOptions options) {
  checked_timeout(options.timeout);
  if (options.reconnect_for < Duration::zero() || options.reconnect_for > longest_timeout)
    misuse({"reconnect_for must be from 0 to 24 hours"});
  if (options.max_message_bytes > max_parsable_bytes) misuse({"max_message_bytes must be at most 1 GiB"});
  return options;
}

}  // namespace

Client::Impl::Impl(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network)
    : options_(checked(std::move(options))),
      logger_(logger_or_default(options_.logger)),
      model_(SchemaAccess::model(schema)),
      connector_(with_conditions(std::move(network), options_.link_conditions), model_, session_options_of(options_)),
      session_(connector_.session()),
      scene_(SceneAccess::make(options_.loop, *this)),
      replicator_(WorldAccess::replicator(scene_.world())),
      client_world_(scene_.world(), session_, model_),
      recorder_(options_, model_, scene_, client_world_, connector_.network(), *logger_),
      // Subscribe before the game can, so that the view time is set before anything draws.
      drawing_(scene_.on<RenderScene>([this](const Frame& frame) { session_.set_view(frame.alpha); })) {
  replicator_.open(schema, session_.requests(), [this] { return connector_.network().now(); }, nullptr);
  replicator_.set_logger(*logger_);
}

void Client::Impl::shut_down() {
  scene_.remove_all_systems();
  start_leaving();
  transmit();
  const auto lock = connector_.lock();
  save_signal_.reset();
}

ClientState Client::Impl::state() const {
  if (client_world_.has_joined())
    return client_world_.is_reconnecting() ? ClientState::Reconnecting : ClientState::Connected;
  const auto lock = connector_.lock();
  return connector_.stream() != nullptr || replayer_ ? ClientState::Connecting : ClientState::Disconnected;
}

Traffic Client::Impl::traffic() const {
  const auto lock = connector_.lock();
  return connector_.network().total_traffic();
}

Client::Client(const Schema& schema, ClientOptions options)
    : Client(schema, std::move(options), make_socket_network()) {}

Client::Client(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network)
    : impl_(std::make_unique<Impl>(schema, std::move(options), std::move(network))) {}

Client::~Client() { impl_->shut_down(); }

Result<> Client::connect() { return impl_->connect(impl_->options().url, impl_->options().join_payload); }

Result<> Client::connect(std::string url, std::string join_payload) {
  return impl_->connect(std::move(url), std::move(join_payload));
}

Result<> Client::join(RoomRequest room, std::string url) { return impl_->join(std::move(room), std::move(url)); }
const RoomInfo* Client::room() const { return impl_->room(); }
Matchmaking& Client::rooms() { return impl_->rooms(); }
void Client::wait_until(const std::function<bool()>& is_ready) { impl_->rooms().wait_until(is_ready); }

Result<> Client::set_token(std::string token) { return impl_->set_token(std::move(token)); }
void Client::disconnect() { impl_->disconnect(); }

void Client::drain() { impl_->drain(); }

bool Client::synchronized() const { return impl_->synchronized(); }

ClientState Client::state() const { return impl_->state(); }

Result<> Client::run() { return impl_->run({}, /*may_connect=*/true); }

Result<> Client::run_until(const std::function<bool()>& done) { return impl_->run(done, /*may_connect=*/true); }

void Client::stop() { impl_->stop(); }

Scene& Client::scene() { return impl_->scene(); }

void Client::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Client::server_tick() const { return impl_->server_tick(); }

Traffic Client::traffic() const { return impl_->traffic(); }
Capture& Client::capture() { return impl_->capture(); }
Replay* Client::replay() { return impl_->replay(); }
const ServerClock& Client::server_clock() { return impl_->clock(); }

ClientWorld& ClientAccess::client_world(Client& client) { return client.impl_->client_world(); }
FramePacer* ClientAccess::pacer(Client& client) { return client.impl_->pacer(); }
const ClientOptions& ClientAccess::options(const Client& client) { return client.impl_->options(); }

std::string_view to_string(ClientState state) {
  constexpr std::array names{"Disconnected", "Connecting", "Connected", "Reconnecting"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace mayfly
