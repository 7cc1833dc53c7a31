#include <windows.h>

#include <memory>
#include <system_error>
#include <tuple>
#include <utility>

#include "detached_thread.h"

namespace mayfly::detail {
namespace {

struct Job {
  std::function<void()> work;
  HMODULE library = nullptr;
};

DWORD WINAPI run_job(void* argument) {
  auto* job = static_cast<Job*>(argument);
  HMODULE library = job->library;
  job->work();
  delete job;
  // FreeLibrary() could return into unmapped code.
  FreeLibraryAndExitThread(library, 0);
}

}  // namespace

void start_detached_thread(std::function<void()> work) {
  static const wchar_t marker = 0;
  auto job = std::make_unique<Job>(Job{std::move(work)});
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &marker, &job->library);
  HANDLE thread = CreateThread(nullptr, 0, run_job, job.get(), 0, nullptr);
  if (thread == nullptr) {
    const auto error = static_cast<int>(GetLastError());
    FreeLibrary(job->library);
    throw std::system_error(error, std::system_category());
  }
  std::ignore = job.release();
  CloseHandle(thread);
}

}  // namespace mayfly::detail
