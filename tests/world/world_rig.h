#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <vector>

#include "mayfly/testing.h"
#include "room/tick_processor.h"
#include "server/server_access.h"
#include "support/log.h"
#include "testing/rig_clients.h"
#include "virtual_services.h"
#include "zone/join_world.h"

namespace mayfly::detail {

/// Servers that share a world, their clients, and the bus and the store, all on virtual time.
class WorldRig {
 public:
  static constexpr double cell_size = 100;
  static constexpr int tick_rate = 20;
  static constexpr Duration tick_time = std::chrono::milliseconds{1000 / tick_rate};

  struct Node {
    [[nodiscard]] World& world() const { return server->world(); }
    [[nodiscard]] bool owns(EntityId id) const {
      const Entity entity = world().entity_with(id);
      return world().alive(entity) && !world().has<ReadOnlyCopy>(entity);
    }

    std::shared_ptr<VirtualStoreQueue> store{};
    bool has_bus = true;
    bool is_paused = false;
    bool has_stepped = false;
    Log log{};
    std::unique_ptr<Server> server{};
    WorldMember* member = nullptr;
  };

  WorldRig(const Schema& schema, std::function<void(Server&)> set_up) : schema_(schema), set_up_(std::move(set_up)) {
    VirtualStoreQueue::prepare(tables_, *SchemaAccess::model(schema));
  }
  WorldRig(const WorldRig&) = delete;
  WorldRig& operator=(const WorldRig&) = delete;
  ~WorldRig() {
    clients_.clear();
    while (!nodes.empty()) crash(nodes.front());
  }

  [[nodiscard]] TimePoint now() const { return network_.now(); }

  /// Ticks until it has joined the world.
  Node& add_server(CellOptions cells = {.size = cell_size}) {
    if (nodes.empty()) network_.advance_to(TimePoint{} + tick_time * (now().time_since_epoch() / tick_time + 1));
    std::list<Node> starting(1);
    Node& node = starting.front();
    node.store = std::make_shared<VirtualStoreQueue>(tables_, *clock_, cells.lease);
    ServerOptions options{.url = "tcp://127.0.0.1:0", .logger = node.log.logger()};
    options.seed = 1;
    options.loop.frames_per_second = tick_rate;
    options.authenticate = [](const JoinRequest& request) {
      return request.payload.starts_with("worker") ? Identity{request.payload, {"worker"}} : Identity{request.payload};
    };
    // NOLINTNEXTLINE(modernize-make-unique): a Server cannot be moved
    node.server.reset(
        new Server(ServerAccess::make(schema_, clients_.for_rig(options), std::make_unique<VirtualHost>(network_))));
    const auto subscribe = [&](const std::string& subject, WorldServices::OnMessage on_message) {
      return broker.subscribe(subject, std::move(on_message), node.has_bus);
    };
    // A server that waits for its neighbours lets them run.
    const auto wait_until = [this](TimePoint /*deadline*/) { return broker.deliver() || step_next_server(); };
    for (JoinAttempts attempts; true; tick()) {
      node.store->renew();
      const WorldServices services{node.store, 1, subscribe, clock_, wait_until};
      node.member = join_world(*node.server, cells, std::make_shared<WorldSeed>(), services, attempts).value();
      if (node.member != nullptr) break;
    }
    node.store->state = VirtualStoreQueue::State::Delayed;
    static_cast<ServerStore*>(find_store(*node.server))->let_disk_lag();
    set_up_(*node.server);
    node.server->listen().value();
    node.member->set_url(node.server->url());
    nodes.splice(nodes.end(), starting);
    return nodes.back();
  }

  /// Nothing more reaches the store or the bus.
  void crash(Node& node) {
    node.has_bus = false;
    node.store->state = VirtualStoreQueue::State::Dead;
    for (const auto& client : ServerAccess::processor(*node.server).zone_parts().clients) client->stream().hang_up({});
    remove(node);
  }
  /// As a host does once the server is drained.
  void stop(Node& node) {
    node.member->send_clients_away();
    node.store->state = VirtualStoreQueue::State::Immediate;
    remove(node);
  }

  Client& add_client(const Node& node, const std::string& name) {
    ClientOptions options{.url = node.server->url(), .join_payload = name, .logger = Log::silent()};
    options.loop.frames_per_second = tick_rate;
    return clients_.add(schema_, options, /*connects=*/true);
  }
  Client& join(const Node& node, const std::string& name) {
    Client& client = add_client(node, name);
    EXPECT_TRUE(run_until([&] { return client.synchronized(); })) << logs();
    return client;
  }
  void remove_client(const Client& client) { clients_.remove(client); }

  void tick(int count = 1) {
    for (; count > 0; --count) {
      // The world starts on a multiple of the tick, and a tick is due just after that.
      network_.advance_to(TimePoint{} + tick_time * (now().time_since_epoch() / tick_time + 1) +
                          std::chrono::milliseconds{1});
      serve();
      for (Node& node : nodes) node.has_stepped = false;
      while (step_next_server()) {
      }
      serve();
      clients_.step();
      network_.advance_to(now() + tick_time / 2);
      serve();
      if (after_tick) after_tick();
    }
  }
  void run_for(Duration time) { tick(static_cast<int>(time / tick_time)); }
  [[nodiscard]] bool run_until(const std::function<bool()>& is_done, Duration limit = std::chrono::seconds{20}) {
    for (const TimePoint end = now() + limit; !is_done(); tick()) {
      if (now() >= end) return false;
    }
    return true;
  }

  /// Among the servers whose commits the store would take.
  [[nodiscard]] std::vector<Node*> owners_of(EntityId id) {
    std::vector<Node*> owners;
    for (Node& node : nodes) {
      if (node.owns(id)) owners.push_back(&node);
    }
    if (owners.size() > 1) std::erase_if(owners, [](const Node* node) { return !node->store->has_lease(); });
    return owners;
  }
  [[nodiscard]] std::string logs() const {
    std::string text = past_logs_;
    for (const Node& node : nodes) text += node.log.text() + node.store->errors;
    return text;
  }

 private:
  bool step_next_server() {
    const auto next =
        std::ranges::find_if(nodes, [](const Node& node) { return !node.has_stepped && !node.is_paused; });
    if (next == nodes.end()) return false;
    next->has_stepped = true;
    next->server->step();
    return true;
  }

  /// What happens between ticks.
  void serve() {
    for (bool is_busy = true; std::exchange(is_busy, false);) {
      for (Node& node : nodes) {
        if (node.is_paused) continue;
        node.store->renew();
        ServerAccess::processor(*node.server).zone()->poll();
        is_busy = node.store->run_jobs() || is_busy;
      }
      is_busy = broker.deliver() || is_busy;
    }
  }

  void remove(Node& node) {
    node.store->run_jobs();
    past_logs_ += node.log.text();
    EXPECT_EQ(node.store->errors, "");
    node.server.reset();
    nodes.remove_if([&node](const Node& each) { return &each == &node; });
  }

  Schema schema_;
  std::function<void(Server&)> set_up_;
  VirtualNetwork network_;
  RigClients clients_{network_};
  std::shared_ptr<const Clock> clock_ = clients_.clock();
  StoreFile tables_{"", StoreFile::Role::InMemory};
  std::string past_logs_;

 public:
  VirtualBroker broker{*clock_};
  std::list<Node> nodes;
  std::function<void()> after_tick;
};

}  // namespace mayfly::detail
