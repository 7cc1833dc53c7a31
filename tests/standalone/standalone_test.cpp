// The C library with its dependencies inside, in a process that uses another Protobuf and OpenSSL: those of the server.
// Both have registered Mayfly's .proto files, which one shared Protobuf would abort on.

#include "mayfly/mayfly.h"
#include "networks/game_on_sockets.h"
#include "support/shared_library.h"

#define CALL(name) library.function<decltype(name)>(#name)

namespace mayfly::test {
namespace {

class Standalone : public GameOnSockets {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(STANDALONE_LIBRARY)) GTEST_SKIP() << "./run standalone has not made the library";
  }

  void play(const SharedLibrary& library, const std::string& capture) {
    const std::string url = url_of("localhost", port);
    mayfly_client_options options{};
    options.size = sizeof options;
    options.url = url.c_str();
    options.capture_file = capture.c_str();
    if (GetParam() != "tcp") options.fingerprint = keys.fingerprint.c_str();
    mayfly_client client{};
    ASSERT_EQ(CALL(mayfly_create)(&options, &client), MAYFLY_OK);
    ASSERT_EQ(CALL(mayfly_connect)(client, nullptr, nullptr), MAYFLY_OK) << CALL(mayfly_last_error)();
    EXPECT_TRUE(run_until([&] {
      const mayfly_frame* frame = nullptr;
      std::uint64_t checksum = 0;
      EXPECT_EQ(CALL(mayfly_begin_frame)(client, &frame), MAYFLY_OK);
      EXPECT_EQ(CALL(mayfly_get_checksum)(client, &checksum), MAYFLY_OK);
      EXPECT_EQ(CALL(mayfly_end_frame)(client), MAYFLY_OK);
      return checksum == server->world().checksum();
    }));
    EXPECT_EQ(CALL(mayfly_destroy)(client), MAYFLY_OK);
  }
};

TEST_P(Standalone, ItPlaysBesideAnotherProtobufAndOpenSslEachTimeThatItIsLoaded) {
  ASSERT_TRUE(listen({"127.0.0.1"}));
  for (int round = 0; round < 5; ++round) {
    server->world().spawn(Health{.current = round}, Bag{.label = "round"});
    const std::string capture = std::to_string(round) + ".mayfly";
    ASSERT_NO_FATAL_FAILURE(play(SharedLibrary(STANDALONE_LIBRARY), capture));
    EXPECT_GT(std::filesystem::file_size(capture), 0);
  }
  EXPECT_TRUE(joins("127.0.0.1")) << "the process's own libraries still work";
}

RUN_ON_EACH_SCHEME(Standalone);

}  // namespace
}  // namespace mayfly::test
