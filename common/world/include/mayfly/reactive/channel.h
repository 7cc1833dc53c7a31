#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "mayfly/ecs/pool.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/reactive_queue.h"
#include "mayfly/schema/reflect.h"
#include "mayfly/schema/table.h"
#include "mayfly/schema/update_details.h"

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

/// Up to 64 values that have changed. In a mask, bit n stands for value n.
struct UpdateBatch {
  /// The values that get an update.
  std::uint64_t listed;
  const Entity* entities;
  /// These are read only for the maps that have changed.
  const void* const* old_values;
  const void* const* values;
  /// A mask for each member.
  const std::uint64_t* changed;
  std::uint64_t tick;
};

/// All that a component's C++ type contributes. It is data and a few small functions, so that a schema with hundreds of
/// components compiles quickly.
struct ComponentGlue {
  const TypeInfo* value;
  // The reactive components, and the item of the last.
  const TypeInfo* added;
  const TypeInfo* removed;
  const TypeInfo* authority_changes;
  const TypeInfo* received_updates;
  const TypeInfo* update;
  TableRef table;
  /// Constructs a default value when `from` is null.
  void (*construct)(const ComponentGlue& glue, void* address, const void* from);
  bool (*equal)(const ComponentGlue& glue, const void* left, const void* right);
  /// Fills in an owner and constructs an update for each listed value.
  void (*describe)(const ComponentGlue& glue, const UpdateBatch& batch, Entity* owners, void* updates);
  // Each returns a member of an update, and is null if updates lack that member.
  std::uint64_t* (*changed_fields)(void* update);
  ListEdits& (*list_edits)(void* update);
};

class ComponentChannel final : public Channel {
 public:
  static std::unique_ptr<Channel> open(ReactiveQueues& queues, const ComponentGlue& glue);
  ComponentChannel(ReactiveQueues& queues, const ComponentGlue& glue);

  [[nodiscard]] Pool& pool() const { return pool_; }
  [[nodiscard]] const MessageTable& table() const { return table_; }
  [[nodiscard]] const ComponentGlue& glue() const { return glue_; }

  void construct(void* address) const { glue_.construct(glue_, address, nullptr); }
  /// A default value when `value` is null.
  [[nodiscard]] std::shared_ptr<void> copy(const void* value) const;
  void assign(void* to, const void* from) const;
  [[nodiscard]] bool equal(const void* left, const void* right) const;

  void post_added(Entity entity);
  void post_removed(Entity entity, const void* last_value);
  void post_authority(Entity entity, Authority authority);
  /// Returns the first of the updates, which is valid until the next call.
  void* post_updates(const UpdateBatch& batch);
  ReactiveQueue& updates() { return updates_; }

 private:
  const ComponentGlue& glue_;
  Pool& pool_;
  const MessageTable& table_;
  ReactiveQueue added_;
  ReactiveQueue removed_;
  ReactiveQueue authority_;
  ReactiveQueue updates_;
};

/// Throws UsageError for a value that cannot be encoded.
std::string encode_payload(const MessageTable& table, const void* payload);

// The post functions below return false, and post nothing, for a payload that does not decode.

class EventChannel : public Channel {
 public:
  using Channel::Channel;

  [[nodiscard]] virtual bool post(Entity entity, std::string_view payload, std::uint64_t tick) = 0;
};

class CommandChannel : public Channel {
 public:
  using Channel::Channel;

  [[nodiscard]] virtual std::string encode_request(const void* request) const = 0;
  /// Null for a payload that does not decode.
  [[nodiscard]] virtual std::shared_ptr<void> decode_request(std::string_view payload) const = 0;
  [[nodiscard]] virtual bool post_request(Entity target, const IncomingRequest& request, std::string_view payload) = 0;
  /// Moves from `request`, which is the command's Request.
  [[nodiscard]] virtual bool post_response(Entity sender, const Outcome& outcome, std::string_view payload,
                                           void* request) = 0;
};

}  // namespace mayfly::detail
