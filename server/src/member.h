#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/wire.pb.h"
#include "replica/replica.h"

namespace mayfly::detail {

/// A peer as the server sees it: a client, or the server's own world.
class Member {
 public:
  Member(PeerId id, Identity identity, Entity connection)
      : id_(id), identity_(std::make_shared<Identity>(std::move(identity))), connection_(connection) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  virtual ~Member() = default;

  [[nodiscard]] PeerId id() const { return id_; }
  [[nodiscard]] const std::shared_ptr<const Identity>& identity() const { return identity_; }
  /// In the server's world.
  [[nodiscard]] Entity connection() const { return connection_; }

  /// The row's RowInfo is already the new one.
  virtual void tell_authority(RowRef row, Authority authority) = 0;
  virtual void deliver_request(const wire::Request& request, const Member& caller) = 0;
  virtual void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) = 0;

 private:
  PeerId id_;
  std::shared_ptr<const Identity> identity_;
  Entity connection_;
};

/// Those who are present now.
using Roster = std::map<PeerId, Member*>;

}  // namespace mayfly::detail
