#include "compatibility.h"

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "message_type.h"

namespace mayfly::detail {
namespace {

/// The number of message pairs can be quadratic, and one of the schemas may be untrusted.
constexpr std::size_t max_compared_fields = std::size_t{1} << 20U;

std::string name_field(const MessageType& message, const FieldType& field) {
  return message.name + " field " + std::to_string(field.number) + " (" + field.name + ")";
}

/// Oneofs have no numbers, so they are matched by their cases: two fields must share a oneof in both schemas or
/// neither.
class OneofPairs {
 public:
  /// Returns an earlier field that shares a oneof with this one in only one of the schemas, or null.
  const FieldType* add(const FieldType& server, const FieldType& client) {
    const Pair& by_server = by_server_.emplace(server.oneof, Pair{&server, &client}).first->second;
    const Pair& by_client = by_client_.emplace(client.oneof, Pair{&server, &client}).first->second;
    if (by_server.client->oneof != client.oneof) return by_server.client;
    return by_client.server->oneof != server.oneof ? by_client.client : nullptr;
  }

 private:
  struct Pair {
    const FieldType* server;
    const FieldType* client;
  };

  std::map<int, Pair> by_server_;
  std::map<int, Pair> by_client_;
};

class Comparison {
 public:
  explicit Comparison(const Sides& sides) : sides_(sides) {}

  void add(const MessageType* server, const MessageType* client) {
    if (seen_.emplace(server, client).second) pending_.emplace_back(server, client);
  }

  void add(const CommandType* server, const CommandType& client) {
    if (server == nullptr) return;
    add(server->request, client.request);
    add(server->response, client.response);
  }

  std::vector<std::string> run() && {
    for (std::size_t compared = 0; !pending_.empty(); pending_.pop_front()) {
      const auto [server, client] = pending_.front();
      compared += client->fields.size();
      if (compared > max_compared_fields) {
        conflicts_.emplace_back("the two schemas differ in too many ways to compare");
        break;
      }
      compare(*server, *client);
    }
    return std::move(conflicts_);
  }

 private:
  void compare(const MessageType& server, const MessageType& client) {
    OneofPairs oneofs;
    for (const FieldType& here : client.fields) {
      const FieldType* there = server.find(here.number);
      if (there == nullptr) continue;
      if (there->type != here.type || there->shape != here.shape || there->key_type != here.key_type) {
        conflicts_.push_back(name_field(client, here) + " is " + describe(*there) + " " + sides_.server + " but " +
                             describe(here) + " " + sides_.client);
        continue;
      }
      if (const FieldType* other = here.shape == Shape::Oneof ? oneofs.add(*there, here) : nullptr) {
        conflicts_.push_back(name_field(client, here) + " shares a oneof with " + other->name + " " +
                             (other->oneof == here.oneof ? sides_.client + " but not " + sides_.server
                                                         : sides_.server + " but not " + sides_.client));
      }
      if (here.message != nullptr) add(there->message, here.message);
    }
  }

  using Pair = std::pair<const MessageType*, const MessageType*>;

  const Sides& sides_;
  std::set<Pair> seen_;
  std::deque<Pair> pending_;
  std::vector<std::string> conflicts_;
};

}  // namespace

std::vector<std::string> find_conflicts(const MessageType& server, const MessageType& client, const Sides& sides) {
  Comparison comparison(sides);
  comparison.add(&server, &client);
  return std::move(comparison).run();
}

std::vector<std::string> find_conflicts(const SchemaModel& server, const SchemaModel& client, const Sides& sides) {
  Comparison comparison(sides);
  for (const ComponentType& component : client.components()) {
    const ComponentType* counterpart = server.find_component(component.id);
    if (counterpart == nullptr) continue;
    comparison.add(counterpart->message, component.message);
    for (const EventType& event : component.events) {
      const EventType* other = server.find_event(component.id, event.id);
      if (other != nullptr) comparison.add(other->payload, event.payload);
    }
    for (const CommandType& command : component.commands) {
      comparison.add(server.find_command(component.id, command.id), command);
    }
  }
  for (const CommandType& command : client.server_commands())
    comparison.add(server.find_command(0, command.id), command);
  return std::move(comparison).run();
}

}  // namespace mayfly::detail
