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

/// Any value that a caller wants back with its response. It never leaves the process.
class RequestContext {
 public:
  RequestContext() = default;

  template <class T>
    requires(!std::same_as<T, RequestContext>)
  RequestContext(T value) : type_(&detail::type_key<T>), value_(std::make_shared<T>(std::move(value))) {}

  /// Null unless it holds a `T`.
  template <class T>
  [[nodiscard]] const T* get() const {
    return type_ == &detail::type_key<T> ? static_cast<const T*>(value_.get()) : nullptr;
  }

 private:
  const detail::TypeKey* type_ = nullptr;
  std::shared_ptr<const void> value_;
};

struct RequestOptions {
  /// Where the response appears. If it is null or gone by then, that is World::connection().
  Entity from{};
  /// In real time, whatever the loop's time scale.
  Duration timeout{std::chrono::seconds{5}};
  RequestContext context{};
};

namespace detail {

class Outbox;

/// `C::Request`, but defined for any type, since Clang would otherwise never get as far as saying that it is no
/// command.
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
  /// The caller's connection entity. It is null on a client, which has none for other peers.
  [[nodiscard]] Entity caller_connection() const { return connection_; }

  /// Answers ApplicationError.
  void fail(std::string_view message) const;

 protected:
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
  /// Why it failed.
  std::string message{};
  RequestContext context{};

  [[nodiscard]] bool ok() const { return status == CommandStatus::Success; }
};

}  // namespace detail

/// Copy it to answer in a later frame. Only the first answer counts, and a late one is dropped.
template <Command C>
struct CommandRequest : detail::IncomingRequest {
  typename C::Request payload{};

  void respond(const typename C::Response& response) const {
    succeed(detail::Reflect<typename C::Response>::table(), &response, /*is_durable=*/false);
  }
  /// The caller gets it once the server's store has all that was done up to here on disk. If that fails, or there is no
  /// store, it gets InternalError, and the changes still stand in the running world.
  void respond_durably(const typename C::Response& response) const {
    succeed(detail::Reflect<typename C::Response>::table(), &response, /*is_durable=*/true);
  }
};

template <Command C>
struct CommandResponse : detail::Outcome {
  /// Default unless ok().
  typename C::Response response{};
  typename C::Request request{};
};

/// On the target, at the peer with authority. A command without a target appears on its caller's connection entity.
template <Command C>
struct CommandRequests : detail::List<CommandRequest<C>> {};

template <Command C>
struct CommandResponses : detail::List<CommandResponse<C>> {};

}  // namespace mayfly
