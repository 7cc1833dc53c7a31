#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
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

template <class T>
struct ComponentFunctions {
  static void construct(const ComponentGlue& /*glue*/, void* address, const void* from) {
    from != nullptr ? ::new (address) T(*static_cast<const T*>(from)) : ::new (address) T{};
  }

  static bool equal(const ComponentGlue& /*glue*/, const void* left, const void* right) {
    // Here, and not in the caller, which may be in another shared library with its own thread-local state.
    const ExactComparison exact;
    return *static_cast<const T*>(left) == *static_cast<const T*>(right);
  }

  static void describe(const ComponentGlue& /*glue*/, const UpdateBatch& shared, Entity* owner, void* updates) {
    // Copies, which the compiler can keep in registers.
    const UpdateBatch batch = shared;
    std::array<std::uint64_t, Reflect<T>::member_count + 1> masks{};
    std::memcpy(masks.data(), batch.changed, Reflect<T>::member_count * sizeof(std::uint64_t));
    auto* update = static_cast<Update<T>*>(updates);
    for (std::uint64_t rest = batch.listed; rest != 0; rest &= rest - 1, ++owner, ++update) {
      const int row = std::countr_zero(rest);
      *owner = batch.entities[row];
      ::new (update) Update<T>;
      update->server_tick = batch.tick;
      Reflect<T>::describe(*static_cast<const T*>(batch.old_values[row]), *static_cast<const T*>(batch.values[row]),
                           masks.data(), rest & (0 - rest), *update);
    }
  }

  static constexpr decltype(ComponentGlue::changed_fields) changed_fields() {
    if constexpr (requires { &Update<T>::mayfly_changed_fields; }) {
      return [](void* update) { return static_cast<Update<T>*>(update)->mayfly_changed_fields.data(); };
    } else {
      return nullptr;
    }
  }

  static constexpr decltype(ComponentGlue::list_edits) list_edits() {
    if constexpr (requires { &Update<T>::mayfly_list_edits; }) {
      return [](void* update) -> ListEdits& { return static_cast<Update<T>*>(update)->mayfly_list_edits; };
    } else {
      return nullptr;
    }
  }

  static constexpr ComponentGlue glue{&type_info<T>,
                                      &type_info<ComponentAdded<T>>,
                                      &type_info<ComponentRemoved<T>>,
                                      &type_info<AuthorityChanges<T>>,
                                      &type_info<ReceivedUpdates<T>>,
                                      &item_info<Update<T>>,
                                      &Reflect<T>::table,
                                      construct,
                                      equal,
                                      describe,
                                      changed_fields(),
                                      list_edits()};

  static std::unique_ptr<Channel> open(ReactiveQueues& queues) { return ComponentChannel::open(queues, glue); }
};

template <Event E>
class EventChannelOf final : public EventChannel {
 public:
  explicit EventChannelOf(ReactiveQueues& queues)
      : EventChannel(type_key<ReceivedEvents<E>>), events_(queues), ticks_(queues) {}

  bool post(Entity entity, std::string_view payload, std::uint64_t tick) override {
    Result<E> event = mayfly::decode<E>(payload);
    if (!event) return false;
    events_.post(entity, std::move(*event));
    ticks_.post(entity, tick);
    return true;
  }

 private:
  ListQueue<ReceivedEvents<E>> events_;
  ListQueue<EventTicks<E>> ticks_;
};

template <Command C>
class CommandChannelOf final : public CommandChannel {
  using Request = typename C::Request;
  using Response = typename C::Response;

 public:
  explicit CommandChannelOf(ReactiveQueues& queues)
      : CommandChannel(type_key<C>), requests_(queues), responses_(queues) {}

  [[nodiscard]] std::string encode_request(const void* request) const override {
    return encode_payload(Reflect<Request>::table(), request);
  }
  [[nodiscard]] std::shared_ptr<void> decode_request(std::string_view payload) const override {
    auto request = std::make_shared<Request>();
    return detail::decode(Reflect<Request>::table(), payload, request.get()) ? request : nullptr;
  }

  bool post_request(Entity target, const IncomingRequest& request, std::string_view payload) override {
    Result<Request> decoded = mayfly::decode<Request>(payload);
    if (decoded) requests_.post(target, {request, std::move(*decoded)});
    return decoded.has_value();
  }

  bool post_response(Entity sender, const Outcome& outcome, std::string_view payload, void* request) override {
    Result<Response> decoded = mayfly::decode<Response>(payload);
    if (decoded) responses_.post(sender, {outcome, std::move(*decoded), std::move(*static_cast<Request*>(request))});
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
constexpr TypeGlue glue() {
  if constexpr (Component<T>) {
    return {TypeKind::Component, Reflect<T>::component_id, 0, ComponentFunctions<T>::open};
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
