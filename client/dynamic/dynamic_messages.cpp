#include "dynamic_messages.h"

#include "schema/validate.h"

namespace mayfly::detail {
namespace {

class DynamicEventChannel final : public EventChannel {
 public:
  DynamicEventChannel(ReactiveQueues& queues, const EventType& type, const TypeInfo& list)
      : EventChannel(*list.key), type_(type), events_(queues, list) {}

  bool post(Entity entity, std::string_view payload, std::uint64_t tick) override {
    if (!is_valid(*type_.payload, payload)) return false;
    events_.post(entity, {std::string(payload), tick});
    return true;
  }

 private:
  const EventType& type_;
  ListQueue<List<DynamicEvent>> events_;
};

class DynamicCommandChannel final : public CommandChannel {
 public:
  DynamicCommandChannel(ReactiveQueues& queues, const CommandType& type, const TypeInfo& requests,
                        const TypeInfo& responses)
      : CommandChannel(*requests.key), type_(type), requests_(queues, requests), responses_(queues, responses) {}

  [[nodiscard]] std::string encode_request(const void* request) const override {
    return *static_cast<const std::string*>(request);
  }
  [[nodiscard]] std::shared_ptr<void> decode_request(std::string_view payload) const override {
    return is_valid(*type_.request, payload) ? std::make_shared<std::string>(payload) : nullptr;
  }

  bool post_request(Entity target, const IncomingRequest& request, std::string_view payload) override {
    if (!is_valid(*type_.request, payload)) return false;
    requests_.post(target, {request, std::string(payload)});
    return true;
  }

  bool post_response(Entity sender, const Outcome& outcome, std::string_view payload, void* request) override {
    if (!is_valid(*type_.response, payload)) return false;
    responses_.post(sender, {outcome, std::string(payload), std::move(*static_cast<std::string*>(request))});
    return true;
  }

 private:
  const CommandType& type_;
  ListQueue<List<DynamicRequest>> requests_;
  ListQueue<List<DynamicResponse>> responses_;
};

}  // namespace

std::unique_ptr<Channel> open_event_channel(ReactiveQueues& queues, const EventType& type, const TypeInfo& list) {
  return std::make_unique<DynamicEventChannel>(queues, type, list);
}

std::unique_ptr<Channel> open_command_channel(ReactiveQueues& queues, const CommandType& type, const TypeInfo& requests,
                                              const TypeInfo& responses) {
  return std::make_unique<DynamicCommandChannel>(queues, type, requests, responses);
}

}  // namespace mayfly::detail
