#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "mayfly/ecs/pool.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/reactive_queue.h"
#include "mayfly/schema/reflect.h"

// A channel type-erases the few operations that need a generated type's C++ definition, so that the rest of replication
// is compiled only once.
namespace mayfly::detail {

class Channel {
 public:
  explicit Channel(const TypeKey& key) : key_(key) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  [[nodiscard]] const TypeKey& key() const { return key_; }

 private:
  const TypeKey& key_;
};

/// Up to 64 values that have changed in members other than maps. In a mask, bit n stands for value n.
struct UpdateBatch {
  /// The values that get an update.
  std::uint64_t listed;
  const Entity* entities;
  void* const* values;
  /// A mask for each member.
  const std::uint64_t* changed;
};

class ComponentChannel : public Channel {
 public:
  ComponentChannel(Pool& pool, const MessageTable& table) : Channel(*pool.type().key), pool_(pool), table_(table) {}

  [[nodiscard]] Pool& pool() const { return pool_; }
  [[nodiscard]] const MessageTable& table() const { return table_; }

  virtual void construct(void* address) const = 0;
  /// A default value when `value` is null.
  [[nodiscard]] virtual std::shared_ptr<void> copy(const void* value) const = 0;
  virtual void assign(void* to, const void* from) const = 0;
  [[nodiscard]] virtual bool equal(const void* left, const void* right) const = 0;

  virtual void post_added(Entity entity) = 0;
  virtual void post_removed(Entity entity, const void* last_value) = 0;
  virtual void post_authority(Entity entity, Authority authority) = 0;
  virtual void post_update(Entity entity, const void* before, const void* after, const bool* changed_members,
                           std::uint64_t tick) = 0;
  virtual void post_updates(const UpdateBatch& batch, std::uint64_t tick) = 0;
  virtual ReactiveQueue& updates() = 0;

 private:
  Pool& pool_;
  const MessageTable& table_;
};

// The post functions below return false, and post nothing, for a payload that does not decode.

class EventChannel : public Channel {
 public:
  using Channel::Channel;

  [[nodiscard]] virtual bool post(Entity entity, std::string_view payload) = 0;
};

class CommandChannel : public Channel {
 public:
  using Channel::Channel;

  [[nodiscard]] virtual const MessageTable& request_table() const = 0;
  /// Null for a payload that does not decode.
  [[nodiscard]] virtual std::shared_ptr<void> decode_request(std::string_view payload) const = 0;
  [[nodiscard]] virtual bool post_request(Entity target, const IncomingRequest& request, std::string_view payload) = 0;
  /// Moves from `request`, which is the command's Request.
  [[nodiscard]] virtual bool post_response(Entity sender, const Outcome& outcome, std::string_view payload,
                                           void* request) = 0;
};

}  // namespace mayfly::detail
