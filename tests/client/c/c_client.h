#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <span>

#include "mayfly/mayfly.h"
#include "stage.h"
#include "support/story.h"

#define EXPECT_OK(call) EXPECT_EQ(call, MAYFLY_OK) << mayfly_last_error()
#define EXPECT_FAILS(call, status, text)               \
  do {                                                 \
    EXPECT_EQ(call, status);                           \
    EXPECT_THAT(mayfly_last_error(), HasSubstr(text)); \
  } while (false)

inline bool operator==(mayfly_entity left, mayfly_entity right) { return left.handle == right.handle; }

namespace mayfly {

enum : std::uint32_t { HEALTH = 1001, BAG = 1002, EXACT = 1003, DAMAGED = 1, HEAL = 1, PING = 1 };

inline std::string text(mayfly_string string) { return {string.data, string.size}; }

template <class Function>
struct LastOutput;
template <class... Parameters>
struct LastOutput<mayfly_status (*)(Parameters...)> {
  using Type = std::remove_pointer_t<std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>>;
};

/// A client of the C API. Its calls throw if they fail.
class CClient {
 public:
  explicit CClient(Stage& stage, const std::string& name = "ann", mayfly_client_options options = {}) : stage_(stage) {
    const std::string url = stage.server.url();
    options.size = sizeof options;
    if (options.url == nullptr) options.url = url.c_str();
    options.join_payload = {name.data(), name.size()};
    options.quiet = true;
    require(mayfly_create(&options, &handle_));
    machine = stage.newest_machine;
  }
  CClient(const CClient&) = delete;
  ~CClient() { mayfly_destroy(handle_); }

  operator mayfly_client() const { return handle_; }

  /// Returns the function's last parameter, as a vector if that is an array.
  template <class Function, class... Arguments>
  auto get(Function function, Arguments... arguments) const {
    typename LastOutput<Function>::Type result;
    require(function(handle_, arguments..., &result));
    if constexpr (requires { result.items; }) {
      return std::vector(result.items, result.items + result.count);
    } else {
      return result;
    }
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    require(function(handle_, arguments...));
  }

  void frame(const std::function<void(const mayfly_frame&)>& body = {}) const {
    const mayfly_frame* frame = get(mayfly_begin_frame);
    if (body) body(*frame);
    call(mayfly_end_frame);
  }
  /// For each tick, runs the server and then one frame.
  void tick(int count = 1, const std::function<void(const mayfly_frame&)>& body = {}) const {
    for (; count > 0; --count) {
      stage_.rig.tick();
      frame(body);
    }
  }
  void join() const {
    call(mayfly_connect, nullptr, nullptr);
    for (int tries = 0; tries < 200 && !get(mayfly_get_connection)->is_synchronized; ++tries) tick();
    if (!get(mayfly_get_connection)->is_synchronized) throw std::runtime_error("the client did not get in");
  }

  [[nodiscard]] mayfly_entity entity(EntityId id) const { return get(mayfly_find_entity, id.value); }
  [[nodiscard]] mayfly_value value(EntityId id, std::uint32_t component, std::int32_t view = MAYFLY_LATEST) const {
    return get(mayfly_get, entity(id), component, view);
  }
  [[nodiscard]] double number(mayfly_value value, mayfly_field field = MAYFLY_FIELD(1)) const {
    return get(mayfly_get_double, value, field);
  }
  [[nodiscard]] std::string json(mayfly_value value) const { return text(get(mayfly_get_json, value)); }
  [[nodiscard]] std::string bytes(mayfly_value value) const { return text(get(mayfly_get_protobuf, value)); }
  [[nodiscard]] mayfly_value make(mayfly_type type, const std::string& json = "{}") const {
    const mayfly_value value = get(mayfly_new_value, type);
    call(mayfly_set_json, value, json.c_str());
    return value;
  }

  detail::VirtualHost* machine;

 private:
  static void require(mayfly_status status) {
    if (status != MAYFLY_OK) throw std::runtime_error(mayfly_last_error());
  }

  Stage& stage_;
  mayfly_client handle_{};
};

inline mayfly_client_options with_schema(const Schema& schema) {
  const std::string& descriptors = detail::SchemaAccess::model(schema)->descriptors();
  return {.schema = {descriptors.data(), descriptors.size()}};
}

/// A server, and a C client that has joined it with no schema of its own.
class CStory : public ::testing::Test, public Stage {
 protected:
  explicit CStory(const Schema& schema = game::schema()) : Stage(schema) { ann.join(); }

  EntityId spawn(auto... components) {
    const EntityId id = world.id_of(world.spawn(components...));
    ann.tick(2);
    return id;
  }
  template <class... Components>
  void give(EntityId id, std::string_view name = "ann") {
    world.assign_authority<Components...>(world.entity_with(id), connection_of(name));
    ann.tick(3);
  }
  template <class T>
  T& write(EntityId id) {
    return world.write<T>(world.entity_with(id));
  }
  template <class T>
  const T& read(EntityId id) {
    return world.get<T>(world.entity_with(id));
  }

  CClient ann{*this};
};

}  // namespace mayfly
