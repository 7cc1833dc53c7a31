#include <atomic>
#include <thread>

#include "c_client.h"

namespace mayfly {
namespace {

using CApiHandles = CStory;

TEST_F(CApiHandles, ANullOrDestroyedClientIsAnErrorEvenWhenItsSlotIsUsedAgain) {
  mayfly_client old;
  EXPECT_OK(mayfly_create(nullptr, &old));
  EXPECT_OK(mayfly_destroy(old));
  const CClient successor(*this);
  for (const mayfly_client client :
       {old, mayfly_client{0}, mayfly_client{UINT64_MAX}, mayfly_client{1ULL << 63U}, mayfly_client{12345}}) {
    mayfly_entities entities{nullptr, 7};
    EXPECT_FAILS(mayfly_added_entities(client, &entities), MAYFLY_ERROR_BAD_HANDLE, "client");
    EXPECT_EQ(entities.count, 0U);
    EXPECT_FAILS(mayfly_destroy(client), MAYFLY_ERROR_BAD_HANDLE, "client");
  }
  EXPECT_EQ(successor.get(mayfly_get_state), MAYFLY_DISCONNECTED);
}

TEST_F(CApiHandles, AnotherClientsEntityOrValueIsAnError) {
  const CClient bob(*this, "bob");
  bob.join();
  const EntityId id = spawn(Health{1});
  bob.tick();
  mayfly_value value;
  EXPECT_FAILS(mayfly_get(bob, ann.entity(id), HEALTH, MAYFLY_LATEST, &value), MAYFLY_ERROR_BAD_HANDLE, "entity");
  EXPECT_FAILS(mayfly_get(bob, {0}, HEALTH, MAYFLY_LATEST, &value), MAYFLY_ERROR_BAD_HANDLE, "entity");
  EXPECT_EQ(bob.number(bob.value(id, HEALTH)), 1);
  double number = 0;
  EXPECT_FAILS(mayfly_get_double(bob, ann.value(id, HEALTH), MAYFLY_FIELD(1), &number), MAYFLY_ERROR_BAD_HANDLE,
               "value");
  EXPECT_FAILS(mayfly_emit(ann, ann.entity(id), ann.value(id, HEALTH), nullptr), MAYFLY_ERROR_BAD_HANDLE, "wrong kind");
}

TEST_F(CApiHandles, AValueGoesStaleAtEachEdgeOfAFrame) {
  const EntityId id = spawn(Health{1});
  double number = 0;
  mayfly_value value = ann.value(id, HEALTH);
  ann.frame([&](const mayfly_frame&) {
    const mayfly_value fresh = ann.value(id, HEALTH);
    EXPECT_FAILS(mayfly_get_double(ann, value, MAYFLY_FIELD(1), &number), MAYFLY_ERROR_BAD_HANDLE, "earlier frame");
    value = fresh;
  });
  EXPECT_FAILS(mayfly_get_double(ann, value, MAYFLY_FIELD(1), &number), MAYFLY_ERROR_BAD_HANDLE, "earlier frame");
  EXPECT_FAILS(mayfly_get_double(ann, ann.value(id, BAG), MAYFLY_FIELD(1), &number), MAYFLY_ERROR_BAD_HANDLE, "null");
}

TEST_F(CApiHandles, MisplacedCallsAndNullPointersAreErrors) {
  EXPECT_FAILS(mayfly_end_frame(ann), MAYFLY_ERROR_USAGE, "mayfly_begin_frame");
  ann.frame([&](const mayfly_frame&) {
    EXPECT_FAILS(mayfly_begin_frame(ann, nullptr), MAYFLY_ERROR_USAGE, "inside a frame");
    EXPECT_FAILS(mayfly_interpolate(ann, MAYFLY_POSITION, nullptr), MAYFLY_ERROR_USAGE, "inside a frame");
  });
  EXPECT_FAILS(mayfly_connect(ann, nullptr, nullptr), MAYFLY_ERROR_USAGE, "is connected");
  EXPECT_FAILS(mayfly_get_state(ann, nullptr), MAYFLY_ERROR_INVALID_ARGUMENT, "NULL");
  EXPECT_FAILS(mayfly_create(nullptr, nullptr), MAYFLY_ERROR_INVALID_ARGUMENT, "NULL");
  EXPECT_FAILS(mayfly_set_protobuf(ann, ann.make(MAYFLY_COMPONENT(BAG)), nullptr, 1), MAYFLY_ERROR_INVALID_ARGUMENT,
               "NULL");
  EXPECT_FAILS(mayfly_replay_pause(ann, true), MAYFLY_ERROR_USAGE, "no capture");
  EXPECT_FAILS(mayfly_wait(ann, std::nan("")), MAYFLY_ERROR_INVALID_ARGUMENT, "60 seconds");
  const CClient bob(*this);
  EXPECT_FAILS(mayfly_connect(bob, "ftp://nowhere", nullptr), MAYFLY_ERROR_INVALID_ARGUMENT, "ftp");
  mayfly_value value;
  EXPECT_FAILS(mayfly_new_value(bob, MAYFLY_COMPONENT(HEALTH), &value), MAYFLY_ERROR_NOT_FOUND, "no schema yet");
}

TEST_F(CApiHandles, OptionsFromAnEarlierOrALaterHeaderWork) {
  mayfly_client client;
  mayfly_client_options earlier{.size = offsetof(mayfly_client_options, timeout), .timeout = -7};
  EXPECT_OK(mayfly_create(&earlier, &client));
  EXPECT_OK(mayfly_destroy(client));
  earlier.size = sizeof earlier;
  EXPECT_FAILS(mayfly_create(&earlier, &client), MAYFLY_ERROR_INVALID_ARGUMENT, "timeout");
  earlier.size = 0;
  EXPECT_FAILS(mayfly_create(&earlier, &client), MAYFLY_ERROR_INVALID_ARGUMENT, "sizeof");

  struct {
    mayfly_client_options known;
    std::uint64_t added;
  } later{{.size = sizeof later}, 0};
  EXPECT_OK(mayfly_create(&later.known, &client));
  EXPECT_OK(mayfly_destroy(client));
  later.added = 1;
  EXPECT_FAILS(mayfly_create(&later.known, &client), MAYFLY_ERROR_INVALID_ARGUMENT, "this version");
  const mayfly_client_options bad_schema{.size = sizeof bad_schema, .schema = {"\xFF\xFF", 2}};
  EXPECT_FAILS(mayfly_create(&bad_schema, &client), MAYFLY_ERROR_INVALID_SCHEMA, "FileDescriptorSet");
}

TEST_F(CApiHandles, AClientCanBeDestroyedInAFrameWithAGroupOpen) {
  const EntityId id = spawn(Health{1}, Bag{});
  give<Health, Bag>(id);
  ann.call(mayfly_begin_frame, nullptr);
  ann.call(mayfly_set_int64, ann.value(id, HEALTH), MAYFLY_FIELD(1), 2);
  ann.call(mayfly_begin_group);
  ann.call(mayfly_set_int64, ann.value(id, BAG), MAYFLY_FIELD(2), 1);
  EXPECT_OK(mayfly_destroy(ann));
  rig.tick(3);
  EXPECT_EQ(read<Health>(id).current, 2);
  EXPECT_FALSE(read<Bag>(id).open);
  EXPECT_FALSE(connection_of("ann"));
}

TEST_F(CApiHandles, AGameThatNeverEndsAFrameReachesALimit) {
  const CClient bob(*this, "bob", {.max_world_bytes = 100'000});
  mayfly_value value;
  int count = 0;
  while (count < 100'000 && mayfly_new_value(bob, MAYFLY_COMPONENT(MAYFLY_POSITION), &value) == MAYFLY_OK) ++count;
  EXPECT_THAT(mayfly_last_error(), HasSubstr("max_world_bytes"));
  EXPECT_LT(count, 1000);
  bob.frame();
  EXPECT_OK(mayfly_new_value(bob, MAYFLY_COMPONENT(MAYFLY_POSITION), &value));
}

TEST_F(CApiHandles, ThreadsThatShareAClientGetAnErrorOrTheirTurn) {
  std::atomic<int> made = 0;
  const auto work = [&] {
    for (int round = 0; round < 20'000; ++round) {
      mayfly_value value;
      const mayfly_status status = mayfly_new_value(ann, MAYFLY_EVENT(HEALTH, DAMAGED), &value);
      status == MAYFLY_OK ? void(++made) : [&] { EXPECT_FAILS(status, MAYFLY_ERROR_USAGE, "another thread"); }();
    }
  };
  const std::uint64_t before = ann.make(MAYFLY_EVENT(HEALTH, DAMAGED)).handle;
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(ann.make(MAYFLY_EVENT(HEALTH, DAMAGED)).handle, before + made + 1);
}

}  // namespace
}  // namespace mayfly
