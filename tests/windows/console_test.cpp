// The console's events, delivered as Windows does: by a new thread that starts in CtrlRoutine().

#include <windows.h>

#include <csignal>

#include "support/scratch_folder.h"
#include "support/story.h"

namespace mayfly {
namespace {

HANDLE send_console_event(DWORD event) {
  const FARPROC routine = GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CtrlRoutine");
  return CreateThread(nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(routine),
                      reinterpret_cast<void*>(std::uintptr_t{event}), 0, nullptr);
}

/// Sends the event in the first frame, and returns its thread. The server stops by itself after `frames`.
HANDLE run_with_event(Server& server, DWORD event, std::uint64_t frames) {
  HANDLE thread = nullptr;
  const Subscription sending = server.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    if (thread == nullptr) thread = send_console_event(event);
    if (server.server_tick() >= frames) server.stop();
  });
  EXPECT_TRUE(server.run());
  return thread;
}

ServerOptions on_free_port() { return {.url = "tcp://127.0.0.1:0", .logger = Log::silent()}; }

TEST(WindowsConsole, CtrlCAndCtrlBreakStopAServer) {
  for (const DWORD event : {CTRL_C_EVENT, CTRL_BREAK_EVENT, CTRL_C_EVENT}) {
    Server server{game::schema(), on_free_port()};
    EXPECT_EQ(WaitForSingleObject(run_with_event(server, event, 400), 20'000), WAIT_OBJECT_0);
    EXPECT_LT(server.server_tick(), 400);
  }
}

TEST(WindowsConsole, CtrlBreakSavesTheFlightRecorderOfAServerThatHasOne) {
  const test::ScratchFolder folder;
  {
    ServerOptions options = on_free_port();
    options.capture = {.keep_last = 5s, .save_signal = SIGBREAK};
    Server server{game::schema(), options};
    run_with_event(server, CTRL_BREAK_EVENT, 40);
    EXPECT_GE(server.server_tick(), 40);
  }
  EXPECT_FALSE(std::filesystem::is_empty(folder.path()));
}

// No later event reaches this process, so this test is the last.
TEST(WindowsConsole, ClosingItStopsAServerAndLeavesMainTimeToFinish) {
  Server server{game::schema(), on_free_port()};
  EXPECT_EQ(WaitForSingleObject(run_with_event(server, CTRL_CLOSE_EVENT, 400), 200), WAIT_TIMEOUT);
  EXPECT_LT(server.server_tick(), 400);
}

}  // namespace
}  // namespace mayfly
