#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "mayfly/reactive/channel.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/components.h"
#include "mayfly/reactive/reactive_queue.h"
#include "mayfly/schema/codec.h"
#include "mayfly/schema/schema.h"
#include "mayfly/schema/unknown_fields.h"

// Only the generated definition of a game's schema() includes this.
namespace mayfly::detail {

template <Component T>
class ComponentChannelOf final : public ComponentChannel {
 public:
  explicit ComponentChannelOf(ReactiveQueues& queues)
      : ComponentChannel(queues.registry().pool<T>(), Reflect<T>::table()),
        added_(queues),
        removed_(queues),
        authority_(queues),
        updates_(queues) {}

  void construct(void* address) const override { ::new (address) T{}; }
  [[nodiscard]] std::shared_ptr<void> copy(const void* value) const override {
    return value != nullptr ? std::make_shared<T>(typed(value)) : std::make_shared<T>();
  }
  void assign(void* to, const void* from) const override { *static_cast<T*>(to) = typed(from); }
  [[nodiscard]] bool equal(const void* left, const void* right) const override {
    const ExactComparison exact;
    return typed(left) == typed(right);
  }

  void post_added(Entity entity) override { added_.post(entity, {}); }
  void post_removed(Entity entity, const void* last_value) override { removed_.post(entity, {typed(last_value)}); }
  void post_authority(Entity entity, Authority authority) override { authority_.post(entity) = authority; }
  void post_update(Entity entity, const void* before, const void* after, const bool* changed_members,
                   std::uint64_t tick) override {
    Update<T>& update = updates_.post(entity);
    update.server_tick = tick;
    Reflect<T>::describe(typed(before), typed(after), changed_members, update);
  }
  void post_updates(const UpdateBatch& batch, std::uint64_t tick) override {
    // Copies, which the compiler can keep in registers.
    std::array<std::uint64_t, Reflect<T>::member_count> masks{};
    std::copy_n(batch.changed, masks.size(), masks.begin());
    auto [owner, update] = updates_.post_many(static_cast<std::size_t>(std::popcount(batch.listed)));
    for (std::uint64_t rest = batch.listed; rest != 0; rest &= rest - 1, ++owner, ++update) {
      const auto row = static_cast<unsigned>(std::countr_zero(rest));
      const auto changed = [&]<std::size_t... member>(std::index_sequence<member...>) {
        return std::array<bool, sizeof...(member)>{((masks[member] >> row & 1U) != 0)...};
      }(std::make_index_sequence<Reflect<T>::member_count>{});
      *owner = batch.entities[row];
      update->server_tick = tick;
      Reflect<T>::describe(typed(batch.values[row]), typed(batch.values[row]), changed.data(), *update);
    }
  }
  ReactiveQueue& updates() override { return updates_; }

 private:
  static const T& typed(const void* value) { return *static_cast<const T*>(value); }

  ValueQueue<ComponentAdded<T>> added_;
  ValueQueue<ComponentRemoved<T>> removed_;
  ListQueue<AuthorityChanges<T>> authority_;
  ListQueue<ReceivedUpdates<T>> updates_;
};

template <Event E>
class EventChannelOf final : public EventChannel {
 public:
  explicit EventChannelOf(ReactiveQueues& queues) : EventChannel(type_key<ReceivedEvents<E>>), events_(queues) {}

  bool post(Entity entity, std::string_view payload) override {
    Result<E> event = mayfly::decode<E>(payload);
    if (event) events_.post(entity) = std::move(*event);
    return event.has_value();
  }

 private:
  ListQueue<ReceivedEvents<E>> events_;
};

template <Command C>
class CommandChannelOf final : public CommandChannel {
  using Request = typename C::Request;
  using Response = typename C::Response;

 public:
  explicit CommandChannelOf(ReactiveQueues& queues)
      : CommandChannel(type_key<C>), requests_(queues), responses_(queues) {}

  [[nodiscard]] const MessageTable& request_table() const override { return Reflect<Request>::table(); }
  [[nodiscard]] std::shared_ptr<void> decode_request(std::string_view payload) const override {
    auto request = std::make_shared<Request>();
    return detail::decode(request_table(), payload, request.get()) ? request : nullptr;
  }

  bool post_request(Entity target, const IncomingRequest& request, std::string_view payload) override {
    Result<Request> decoded = mayfly::decode<Request>(payload);
    if (decoded) requests_.post(target) = {request, std::move(*decoded)};
    return decoded.has_value();
  }

  bool post_response(Entity sender, const Outcome& outcome, std::string_view payload, void* request) override {
    Result<Response> decoded = mayfly::decode<Response>(payload);
    if (decoded) responses_.post(sender) = {outcome, std::move(*decoded), std::move(*static_cast<Request*>(request))};
    return decoded.has_value();
  }

 private:
  ListQueue<CommandRequests<C>> requests_;
  ListQueue<CommandResponses<C>> responses_;
};

template <class ChannelType>
std::unique_ptr<Channel> open_channel(ReactiveQueues& queues) {
  return std::make_unique<ChannelType>(queues);
}

template <class T>
TypeGlue glue() {
  if constexpr (Component<T>) {
    return {TypeKind::Component, Reflect<T>::component_id, 0, open_channel<ComponentChannelOf<T>>};
  } else if constexpr (Event<T>) {
    return {TypeKind::Event, Reflect<typename Reflect<T>::Of>::component_id, Reflect<T>::event_id,
            open_channel<EventChannelOf<T>>};
  } else if constexpr (ServerCommand<T>) {
    return {TypeKind::Command, 0, Reflect<T>::command_id, open_channel<CommandChannelOf<T>>};
  } else {
    return {TypeKind::Command, Reflect<typename Reflect<T>::Of>::component_id, Reflect<T>::command_id,
            open_channel<CommandChannelOf<T>>};
  }
}

}  // namespace mayfly::detail
