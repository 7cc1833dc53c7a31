#pragma once

#include "c/api_client.h"
#include "mayfly/testing.h"
#include "testing/rig_clients.h"

namespace mayfly {

/// A Rig on whose network and clock the C API makes its clients, while it lives.
class Stage {
 public:
  explicit Stage(const Schema& schema, ServerOptions options = {}) : rig(schema, granting(std::move(options))) {
    current = this;
    detail::make_client_environment = [] {
      std::unique_ptr<detail::Network> machine = detail::add_machine(current->rig);
      current->newest_machine = static_cast<detail::VirtualHost*>(machine.get());
      return detail::ClientEnvironment{std::move(machine), current->clock()};
    };
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { detail::make_client_environment = earlier_; }

  [[nodiscard]] std::shared_ptr<const Clock> clock() { return server.scene().loop().options().clock; }

  [[nodiscard]] Entity connection_of(std::string_view name) {
    for (const auto& [entity, connection] : world.query<Connection>()) {
      if (connection.identity.name == name) return entity;
    }
    return {};
  }

  testing::Rig rig;
  Server& server = rig.server();
  World& world = server.world();
  /// That of the client that was made last.
  detail::VirtualHost* newest_machine = nullptr;

 private:
  static ServerOptions granting(ServerOptions options) {
    if (!options.authenticate) options.authenticate = grant_what_is_asked;
    return options;
  }

  static inline Stage* current = nullptr;
  decltype(detail::make_client_environment) earlier_ = detail::make_client_environment;
};

}  // namespace mayfly
