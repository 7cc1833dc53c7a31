#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "dynamic_type_info.h"
#include "mayfly/reactive/channel.h"
#include "schema/model.h"

// Events and commands whose types are known only at run time. Their payloads stay Protobuf bytes.
namespace mayfly::detail {

struct DynamicEvent {
  std::string payload;
  std::uint64_t tick;
};

struct DynamicRequest : IncomingRequest {
  using IncomingRequest::route;
  std::string payload;
};

struct DynamicResponse : Outcome {
  std::string response;
  std::string request;
};

/// `list` describes the reactive component, which is a List of DynamicEvent. It must outlive the world.
std::unique_ptr<Channel> open_event_channel(ReactiveQueues& queues, const EventType& type, const TypeInfo& list);

/// Likewise, for a List of DynamicRequest and one of DynamicResponse. A request that is sent is a std::string.
std::unique_ptr<Channel> open_command_channel(ReactiveQueues& queues, const CommandType& type, const TypeInfo& requests,
                                              const TypeInfo& responses);

}  // namespace mayfly::detail
