#include "client_directory.h"

#include <algorithm>

#include "mayfly/players.h"

namespace mayfly::detail {

void ClientDirectory::add_server(ServerLink& link) {
  ServerPeer& peer = *servers_.emplace_back(std::make_unique<ServerPeer>(link.member.id, context_.world));
  context_.peers[peer.id()] = &peer;
  zone::Clients& all = *link.outbox.add_work()->mutable_clients();
  all.set_version(version_);
  for (const auto& [id, own] : own_) *all.add_changed() = own.sent;
}

void ClientDirectory::remove_dead(TimePoint now) {
  for (auto next = proxies_.begin(); next != proxies_.end();) {
    const PeerId client = (next++)->first;
    if (context_.is_dead(server_of(client))) remove(client, now);
  }
  std::erase_if(versions_, [this](const auto& entry) { return context_.is_dead(entry.first); });
}

void ClientDirectory::publish_new() {
  if (!context_.clients.empty() && !own_.contains(context_.clients.back()->id())) publish();
}

void ClientDirectory::publish() {
  zone::Clients changes;
  bool have_workers_changed = false;
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) {
    OwnClient& own = own_[client->id()];
    const bool was_worker = own.identity && own.identity->has(worker_attribute);
    if (!update(*client, own)) continue;
    *changes.add_changed() = own.sent;
    have_workers_changed = have_workers_changed || was_worker || client->is_worker();
  }
  for (auto next = own_.begin(); own_.size() > context_.clients.size() && next != own_.end();) {
    const auto current = next++;
    if (context_.peers.contains(current->first)) continue;
    changes.add_left(current->second.sent.id());
    have_workers_changed = have_workers_changed || current->second.identity->has(worker_attribute);
    set_avatar(current->first, current->second.sent.avatar(), 0);
    own_.erase(current);
  }
  if (changes.changed().empty() && changes.left().empty()) return;
  changes.set_version(++version_);
  for (auto& [server, link] : context_.links) *link.outbox.add_work()->mutable_clients() = changes;
  if (!have_workers_changed) return;
  // Other servers' workers only stand in for this one's.
  for (const auto& [id, proxy] : proxies_) {
    if (proxy->is_worker()) context_.processor.note_changed(id);
  }
}

bool ClientDirectory::update(const RemotePeer& client, OwnClient& own) {
  zone::Client& sent = own.sent;
  const auto* avatar = context_.world.find<Avatar>(client.connection());
  std::uint64_t player = avatar != nullptr ? context_.world.id_of(avatar->player).value : 0;
  // A copy that has been removed may come again.
  if (avatar != nullptr && avatar->player && player == 0) player = sent.avatar();
  if (own.identity == client.identity() && sent.avatar() == player && sent.is_reconnecting() == client.reconnecting &&
      sent.is_draining() == client.draining && sent.is_stalled() == client.stalled)
    return false;
  if (!own.identity) {
    const auto& connection = context_.world.get<Connection>(client.connection());
    sent.set_id(static_cast<std::uint64_t>(client.id()));
    sent.set_join_payload(connection.join_payload);
    sent.set_address(connection.address);
    sent.set_joined_at_tick(context_.tick());
    sent.set_joined_in_version(version_ + 1);
  }
  own.identity = client.identity();
  sent.clear_identity();
  to_wire(*own.identity, *sent.mutable_identity());
  set_avatar(client.id(), sent.avatar(), player);
  sent.set_avatar(player);
  sent.set_is_reconnecting(client.reconnecting);
  sent.set_is_draining(client.draining);
  sent.set_is_stalled(client.stalled);
  return true;
}

void ClientDirectory::apply(ServerId server, const zone::Clients& clients, TimePoint now) {
  const bool is_first = versions_.insert_or_assign(server, clients.version()).second;
  std::set<PeerId> left;
  // The first has all the server's clients, and leaves out any that a Transfer has named and that has left since.
  for (auto next = proxies_.lower_bound(PeerId{std::uint64_t{server} << server_id_shift});
       is_first && next != proxies_.end() && server_of(next->first) == server; ++next) {
    if (next->second->description().joined_in_version() <= clients.version()) left.insert(next->first);
  }
  for (const zone::Client& client : clients.changed()) {
    left.erase(PeerId{client.id()});
    ProxyPeer* proxy = proxy_of(PeerId{client.id()});
    proxy != nullptr ? update(*proxy, client, now) : add(client);
  }
  for (const std::uint64_t client : clients.left()) left.insert(PeerId{client});
  for (const PeerId client : left) remove(client, now);
}

void ClientDirectory::add(const zone::Client& client) {
  const Entity connection =
      context_.world.create_local(Connection{from_wire(client.identity()), client.join_payload(), client.address(),
                                             client.is_reconnecting(), /*is_remote=*/true});
  context_.world.add<Avatar>(connection);
  ProxyPeer& proxy = *(proxies_[PeerId{client.id()}] = std::make_unique<ProxyPeer>(context_, client, connection));
  context_.peers[proxy.id()] = &proxy;
  context_.host.remote_client_joined(proxy);
  context_.processor.note_changed(proxy.id());
  set_avatar(proxy.id(), 0, client.avatar());
  bind_avatar(proxy.id(), client.avatar());
  apply_login_policy(proxy);
}

void ClientDirectory::update(ProxyPeer& proxy, const zone::Client& client, TimePoint now) {
  const zone::Client before = proxy.description();
  const Identity identity = *proxy.identity();
  proxy.update(client);
  auto& connection = context_.world.write<Connection>(proxy.connection());
  connection.identity = *proxy.identity();
  connection.reconnecting = client.is_reconnecting();
  set_avatar(proxy.id(), before.avatar(), client.avatar());
  bind_avatar(proxy.id(), client.avatar());
  if (identity.attributes != proxy.identity()->attributes || before.is_draining() != client.is_draining())
    context_.processor.note_changed(proxy.id());
  if (before.is_stalled() == client.is_stalled()) return;
  context_.balancer.review_peer(proxy.id(), now);
  if (client.is_stalled()) context_.authorities.revoke_all(proxy.id());
}

void ClientDirectory::remove(PeerId client, TimePoint now) {
  const auto proxy = proxies_.extract(client);
  if (!proxy) return;
  set_avatar(client, proxy.mapped()->description().avatar(), 0);
  context_.processor.remove_peer(*proxy.mapped(), now);
}

void ClientDirectory::apply_login_policy(const ProxyPeer& proxy) {
  const SecondLogin policy = context_.server_options.second_login;
  if (policy == SecondLogin::Allow) return;
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) {
    if (client->identity()->name != proxy.identity()->name) continue;
    const auto own = own_.find(client->id());
    const std::uint64_t joined_at = own != own_.end() ? own->second.sent.joined_at_tick() : context_.tick();
    const bool is_older =
        std::pair(joined_at, client->id()) < std::pair(proxy.description().joined_at_tick(), proxy.id());
    if (is_older && (policy == SecondLogin::Replace || client->reconnecting)) {
      client->kick({DisconnectReason::Replaced, "this identity has connected again"});
    } else if (!is_older && policy == SecondLogin::Refuse && !proxy.is_reconnecting()) {
      client->kick({DisconnectReason::Refused, "this identity is connected already"});
    }
  }
}

void ClientDirectory::apply(const zone::Control& control) {
  RemotePeer* client = own_client(PeerId{control.client()});
  if (client == nullptr) return;
  if (control.has_kick())
    client->kick({static_cast<DisconnectReason>(control.kick().reason()), control.kick().message()});
  if (control.has_attributes()) context_.processor.set_attributes(*client, from_wire(control.attributes()).attributes);
  if (control.has_budget()) client->view().set_budget(control.budget());
  if (Result<Interest> interest = mayfly::decode<Interest>(control.interest()); control.has_interest() && interest)
    context_.processor.set_interest(*client, std::move(interest->queries), control.anchor());
}

void ClientDirectory::set_avatar(PeerId client, std::uint64_t before, std::uint64_t avatar) {
  avatars_.erase({before, client});
  if (avatar != 0) avatars_.emplace(avatar, client);
}

void ClientDirectory::bind_avatar(PeerId client, std::uint64_t avatar) {
  const auto peer = context_.peers.find(client);
  if (peer == context_.peers.end() || !context_.world.has<Avatar>(peer->second->connection())) return;
  context_.world.write<Avatar>(peer->second->connection()).player =
      context_.replica.slot_of(avatar) ? context_.projection.entity_with(avatar) : Entity{};
}

void ClientDirectory::bind_avatars() {
  for (const std::uint64_t id : context_.journal.created()) {
    for (auto next = avatars_.lower_bound({id, {}}); next != avatars_.end() && next->first == id; ++next)
      bind_avatar(next->second, id);
  }
}

void ClientDirectory::describe(PeerId client, zone::Transfer& transfer) const {
  if (const ProxyPeer* proxy = proxy_of(client)) *transfer.add_clients() = proxy->description();
  if (const auto own = own_.find(client); own != own_.end()) *transfer.add_clients() = own->second.sent;
}

void ClientDirectory::add_if_unheard_of(const zone::Client& client) {
  const ServerId server = server_of(PeerId{client.id()});
  const auto version = versions_.find(server);
  if (server != context_.self && !context_.is_dead(server) && !proxies_.contains(PeerId{client.id()}) &&
      (version == versions_.end() || version->second < client.joined_in_version()))
    add(client);
}

ProxyPeer* ClientDirectory::proxy_of(PeerId client) const {
  const auto found = proxies_.find(client);
  return found != proxies_.end() ? found->second.get() : nullptr;
}

RemotePeer* ClientDirectory::own_client(PeerId client) const {
  const auto found = context_.peers.find(client);
  return found != context_.peers.end() ? found->second->as_own_client() : nullptr;
}

std::uint64_t ClientDirectory::avatar_of(const RoomPeer& peer) const {
  if (const ProxyPeer* proxy = proxy_of(peer.id())) return proxy->description().avatar();
  const auto own = own_.find(peer.id());
  return own != own_.end() ? own->second.sent.avatar() : 0;
}

}  // namespace mayfly::detail
