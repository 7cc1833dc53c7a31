#include "rig_clients.h"

#include <algorithm>

#include "client/client_access.h"

namespace mayfly::detail {
namespace {

class VirtualClock final : public Clock {
 public:
  explicit VirtualClock(const VirtualNetwork& network) : network_(network) {}
  [[nodiscard]] TimePoint now() const override { return network_.now(); }

 private:
  const VirtualNetwork& network_;
};

}  // namespace

std::shared_ptr<const Clock> RigClients::clock() const { return std::make_shared<VirtualClock>(network_); }

Client& RigClients::add(const Schema& schema, ClientOptions options, bool connects) {
  auto host = std::make_unique<VirtualHost>(network_);
  Entry entry{host.get(), nullptr};
  // NOLINTNEXTLINE(modernize-make-unique): a Client cannot be moved
  entry.client.reset(new Client(ClientAccess::make(schema, for_rig(std::move(options)), std::move(host))));
  if (const Result<> started = connects ? entry.client->connect() : Result<>(); !started)
    misuse({started.error().message});
  return *entries_.emplace_back(std::move(entry)).client;
}

void RigClients::step() {
  // NOLINTNEXTLINE(modernize-loop-convert): a system may add a client
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) entries_[entry].client->step();
}

auto RigClients::entry_of(const Client& client) -> std::vector<Entry>::iterator {
  const auto found = std::ranges::find(entries_, &client, [](const Entry& entry) { return entry.client.get(); });
  if (found == entries_.end()) misuse({"that client is not this rig's"});
  return found;
}

void await_joining(Client& client, const std::function<bool(const std::function<bool()>&)>& run_until) {
  std::string why = "it took too long";
  const Subscription watch = client.scene().on<UpdateFrame>([&](const UpdateFrame& /*frame*/) {
    for (const auto& [connection, disconnected] : client.world().query<Disconnected>()) why = disconnected.message;
  });
  if (!run_until([&] { return client.synchronized() || client.state() == ClientState::Disconnected; }) ||
      !client.synchronized())
    misuse({"the client did not get in: ", why});
}

}  // namespace mayfly::detail
