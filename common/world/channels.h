#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "mayfly/reactive/channel.h"
#include "mayfly/schema/schema.h"

namespace mayfly::detail {

/// The channels of a world's schema, found by their ids or by their C++ types.
class Channels {
 public:
  struct Entry {
    std::uint32_t component_id;
    std::uint32_t id;
    std::unique_ptr<Channel> channel;
  };

  /// Tags each component's pool with the component's id.
  void open(const Schema& schema, ReactiveQueues& queues, WriteLog& log);
  /// Replaces any channel with the same ids, which must not have been used.
  void add(TypeKind kind, std::uint32_t component_id, std::uint32_t id, std::unique_ptr<Channel> channel,
           WriteLog& log);

  // These return null for a type that only the other peer's schema has.
  [[nodiscard]] ComponentChannel* component(std::uint32_t id) const;
  [[nodiscard]] EventChannel* event(std::uint32_t component_id, std::uint32_t id) const;
  [[nodiscard]] CommandChannel* command(std::uint32_t component_id, std::uint32_t id) const;

  /// Throws UsageError for a type that is not in the schema.
  [[nodiscard]] const Entry& of(const TypeKey& type) const;

 private:
  [[nodiscard]] Channel* find(TypeKind kind, std::uint32_t component_id, std::uint32_t id) const;

  std::map<std::tuple<TypeKind, std::uint32_t, std::uint32_t>, Entry> by_id_;
  std::unordered_map<const TypeKey*, const Entry*> by_type_;
};

/// For the types of standard.proto, which every schema has.
std::vector<TypeGlue> standard_glue();

[[noreturn]] void refuse_foreign_type(const TypeKey& type);

}  // namespace mayfly::detail
