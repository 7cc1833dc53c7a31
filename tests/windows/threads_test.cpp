#include <windows.h>
// This needs windows.h first.
#include <tlhelp32.h>

#include "networks/waiting.h"
#include "support/story.h"

namespace mayfly {
namespace {

int count_threads() {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread{};
  thread.dwSize = sizeof thread;
  int count = 0;
  for (BOOL found = Thread32First(snapshot, &thread); found != 0; found = Thread32Next(snapshot, &thread))
    count += thread.th32OwnerProcessID == GetCurrentProcessId() ? 1 : 0;
  CloseHandle(snapshot);
  return count;
}

TEST(WindowsThreads, ClientsLeaveNone) {
  Server server{game::schema(), {.url = "tcp://127.0.0.1:0", .logger = Log::silent()}};
  ASSERT_TRUE(server.listen());
  const std::string url = "tcp://localhost" + server.url().substr(server.url().rfind(':'));
  const int before = count_threads();
  for (int round = 0; round < 10; ++round) {
    {
      Client client{game::schema(), {.url = url}};
      ASSERT_TRUE(client.connect());
      ASSERT_TRUE(test::eventually([&] { return server.step(), client.step(), client.synchronized(); }));
      EXPECT_GT(count_threads(), before);
    }
    ASSERT_TRUE(test::eventually([&] { return count_threads() == before; }));
  }
}

}  // namespace
}  // namespace mayfly
