#include <windows.h>
// These need windows.h first.
#include <fcntl.h>
#include <io.h>
#include <mmsystem.h>
#include <shellapi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/paths.h"
#include "process.h"

namespace mayfly::detail {

std::vector<std::string> utf8_arguments(int argc, const char* const* argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  // The contents are compared, since mingw-w64 gives main() a copy.
  if (__argv == nullptr || !std::equal(arguments.begin(), arguments.end(), __argv, __argv + __argc)) return arguments;
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  // The counts differ if the C library has expanded a wildcard.
  if (count == argc) std::transform(wide, wide + count, arguments.begin(), to_utf8);
  LocalFree(wide);
  return arguments;
}

std::vector<std::string> environment_entries() {
  std::vector<std::string> entries;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; entry != nullptr && *entry != 0; entry += std::wstring_view(entry).size() + 1)
    entries.push_back(to_utf8(entry));
  FreeEnvironmentStringsW(block);
  return entries;
}

std::optional<std::string> environment_variable(const std::string& name) {
  constexpr DWORD longest_value = 32'767;
  std::wstring value(longest_value, L'\0');
  SetLastError(ERROR_SUCCESS);
  const DWORD size = GetEnvironmentVariableW(to_path(name).c_str(), value.data(), longest_value);
  if (size == 0 && GetLastError() == ERROR_ENVVAR_NOT_FOUND) return std::nullopt;
  value.resize(size);
  return to_utf8(value);
}

std::uint32_t process_id() { return GetCurrentProcessId(); }

std::filesystem::path program_path() {
  constexpr DWORD longest_path = 32'768;
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
  return path;
}

void use_utf8_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The console outlives the program, so its code pages are put back.
  static const UINT input_page = GetConsoleCP();
  static const UINT output_page = GetConsoleOutputCP();
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(stdout);
    SetConsoleCP(input_page);
    SetConsoleOutputCP(output_page);
  });
}

Registration request_fine_timers() {
  constexpr UINT milliseconds = 1;
  timeBeginPeriod(milliseconds);
  return {nullptr, [](void* /*nothing*/) { timeEndPeriod(milliseconds); }};
}

}  // namespace mayfly::detail
