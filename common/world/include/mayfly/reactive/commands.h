#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mayfly/core/command_status.h"
#include "mayfly/core/time.h"
#include "mayfly/ecs/entity.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/reactive/list.h"
#include "mayfly/schema/reflect.h"

namespace mayfly {

/// Unique among the requests of one World.
enum class RequestId : std::uint64_t {};

/// A value of any type that is handed back with the response. It is not sent over the network.
class RequestContext {
 public:
  RequestContext() = default;

  template <class T>
    requires(!std::same_as<T, RequestContext>)
  RequestContext(T value) : type_(&detail::type_key<T>), value_(std::make_shared<T>(std::move(value))) {}

  /// Null unless it holds a `T`.
  template <class T>
  [[nodiscard]] const T* get() const {
    return type_ != nullptr && *type_ == detail::type_key<T> ? static_cast<const T*>(value_.get()) : nullptr;
  }

 private:
  const detail::TypeKey* type_ = nullptr;
  std::shared_ptr<const void> value_;
};

struct RequestOptions {
  /// The entity on which the response appears. If it is null or gone by then, World::connection() is used.
  Entity from{};
  /// In real time, whatever the loop's time scale.
  Duration timeout{std::chrono::seconds{5}};
  RequestContext context{};
};

namespace detail {

class Outbox;

/// `C::Request`, but defined for any type. Otherwise Clang fails before it can report that `C` is not a command.
template <class C>
struct RequestOf {
  using Type = C;
};
template <Command C>
struct RequestOf<C> {
  using Type = typename C::Request;
};
template <class C>
using Payload = typename RequestOf<C>::Type;

/// The part of a request that does not depend on its command.
class IncomingRequest {
 public:
  IncomingRequest() = default;
  IncomingRequest(std::weak_ptr<Outbox> outbox, std::uint64_t route, std::shared_ptr<const Identity> caller,
                  Entity connection)
      : outbox_(std::move(outbox)), route_(route), caller_(std::move(caller)), connection_(connection) {}

  [[nodiscard]] const Identity& caller() const { return *caller_; }
  /// The caller's connection entity. Null on a client, which has no connection entities for other peers.
  [[nodiscard]] Entity caller_connection() const { return connection_; }

  /// Responds with CommandStatus::ApplicationError.
  void fail(std::string_view message) const;

 protected:
  [[nodiscard]] std::uint64_t route() const { return route_; }
  void succeed(const MessageTable& table, const void* response, bool is_durable) const;

 private:
  std::weak_ptr<Outbox> outbox_;
  std::uint64_t route_ = 0;
  std::shared_ptr<const Identity> caller_;
  Entity connection_;
};

/// The part of a response that does not depend on its command.
struct Outcome {
  RequestId id{};
  CommandStatus status{};
  /// The reason for a failure.
  std::string message{};
  RequestContext context{};

  [[nodiscard]] bool ok() const { return status == CommandStatus::Success; }
};

}  // namespace detail

/// A command to handle. Copy it to respond in a later frame. Only the first response counts, and one after the timeout
/// is dropped.
template <Command C>
struct CommandRequest : detail::IncomingRequest {
  typename C::Request payload{};

  void respond(const typename C::Response& response) const {
    succeed(detail::Reflect<typename C::Response>::table(), &response, /*is_durable=*/false);
  }
  /// Responds once the server's store has written all changes so far to disk. If that fails, or there is no store, the
  /// caller gets InternalError, and the changes remain in the running world.
  void respond_durably(const typename C::Response& response) const {
    succeed(detail::Reflect<typename C::Response>::table(), &response, /*is_durable=*/true);
  }
};

template <Command C>
struct CommandResponse : detail::Outcome {
  /// Holds default values unless ok().
  typename C::Response response{};
  typename C::Request request{};
};

/// Appears on the target entity, on the peer with authority. A command without a target appears on its caller's
/// connection entity.
template <Command C>
struct CommandRequests : detail::List<CommandRequest<C>> {};

template <Command C>
struct CommandResponses : detail::List<CommandResponse<C>> {};

}  // namespace mayfly
