#include <windows.h>
// These need windows.h first.
#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "files.h"
#include "paths.h"
#include "random_id.h"

namespace mayfly::detail {
namespace {

/// As on POSIX, an open file can still be read, written, renamed and deleted by others.
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

/// Sets errno from the last error. Returns false, for the caller to return.
bool set_errno() {
  const DWORD error = GetLastError();
  const std::error_condition condition = std::system_category().default_error_condition(static_cast<int>(error));
  errno = condition.category() == std::generic_category() ? condition.value() : EIO;
  if (error == ERROR_SHARING_VIOLATION) errno = EBUSY;
  if (error == ERROR_PATH_NOT_FOUND) errno = ENOENT;
  return false;
}

HANDLE handle_of(std::FILE* file) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))); }

/// Permissions that admit only the process's user, and that a folder passes on to its files. Null on a failure.
LocalMemory private_permissions() {
  struct {
    TOKEN_USER token;
    std::array<std::byte, SECURITY_MAX_SID_SIZE> room;
  } user{};
  HANDLE token = nullptr;
  DWORD size = 0;
  wchar_t* id = nullptr;
  void* permissions = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return {nullptr, LocalFree};
  if (GetTokenInformation(token, TokenUser, &user, sizeof user, &size) != 0 &&
      ConvertSidToStringSidW(user.token.User.Sid, &id) != 0) {
    const std::wstring text = L"D:P(A;OICI;FA;;;" + std::wstring(id) + L")";
    LocalFree(id);
    ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &permissions, nullptr);
  }
  CloseHandle(token);
  return {permissions, LocalFree};
}

/// Null on a failure.
LocalMemory permissions_of(const std::string& path) {
  void* permissions = nullptr;
  GetNamedSecurityInfoW(to_path(path).c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, nullptr,
                        nullptr, &permissions);
  return {permissions, LocalFree};
}

void set_permissions(const std::string& path, const LocalMemory& permissions) {
  if (permissions)
    SetFileSecurityW(to_path(path).c_str(), DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                     permissions.get());
}

struct Opening {
  DWORD access;
  DWORD creation;
  const char* mode;
  /// Of a new file. Null means those of its folder.
  void* permissions = nullptr;
  DWORD flags = FILE_ATTRIBUTE_NORMAL;
};

OpenFile open_file(const std::string& path, const Opening& opening) {
  const std::filesystem::path name = to_path(path);
  SECURITY_ATTRIBUTES security{sizeof security, opening.permissions, /*bInheritHandle=*/FALSE};
  HANDLE handle =
      CreateFileW(name.c_str(), opening.access, share_all, &security, opening.creation, opening.flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    set_errno();
    if (std::error_code unknown; errno == EACCES && std::filesystem::is_directory(name, unknown)) errno = EISDIR;
    return nullptr;
  }
  const int descriptor =
      _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_NOINHERIT | (*opening.mode == 'a' ? _O_APPEND : 0));
  OpenFile file(descriptor < 0 ? nullptr : _fdopen(descriptor, opening.mode));
  if (!file) descriptor < 0 ? CloseHandle(handle) : _close(descriptor);
  return file;
}

OpenFile open_private(const std::string& path, Opening opening) {
  const LocalMemory permissions = private_permissions();
  opening.permissions = permissions.get();
  if (!permissions) errno = EACCES;
  return permissions ? open_file(path, opening) : nullptr;
}

std::string with_random_end(const std::string& start) { return start + random_id().substr(0, random_end_size); }

}  // namespace

std::filesystem::path to_path(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size));
  return wide;
}

std::string to_utf8(const std::filesystem::path& path) {
  const std::wstring& wide = path.native();
  std::string utf8(3 * wide.size(), '\0');
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), utf8.data(),
                                  static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

OpenFile open_to_read(const std::string& path) { return open_file(path, {GENERIC_READ, OPEN_EXISTING, "rb"}); }

OpenFile open_to_append(const std::string& path) { return open_private(path, {GENERIC_WRITE, OPEN_ALWAYS, "ab"}); }

OpenFile open_to_overwrite(const std::string& path, const std::string& model) {
  const LocalMemory permissions = permissions_of(model);
  const Opening opening{GENERIC_WRITE, OPEN_ALWAYS, "wb", permissions.get()};
  if (!permissions) return open_private(path, opening);
  SetSecurityDescriptorControl(permissions.get(), SE_DACL_PROTECTED, SE_DACL_PROTECTED);
  return open_file(path, opening);
}

OpenFile create_file(const std::string& path, Readers readers) {
  const Opening opening{GENERIC_WRITE, CREATE_NEW, "wb"};
  return readers == Readers::Owner ? open_private(path, opening) : open_file(path, opening);
}

ScratchFile create_scratch_file(const std::string& start) {
  const std::string path = with_random_end(start);
  return {open_private(path, {GENERIC_WRITE, CREATE_NEW, "wb", nullptr, FILE_FLAG_DELETE_ON_CLOSE}), path};
}

std::string create_private_folder(const std::string& start) {
  std::string path = with_random_end(start);
  const LocalMemory permissions = private_permissions();
  SECURITY_ATTRIBUTES security{sizeof security, permissions.get(), /*bInheritHandle=*/FALSE};
  if (permissions && CreateDirectoryW(to_path(path).c_str(), &security) != 0) return path;
  set_errno();
  return {};
}

void make_private(const std::string& path) { set_permissions(path, private_permissions()); }

// Inherited permissions are the folder's, which may admit every user. Any others were set on purpose.
void restrict_unless_shared_on_purpose(const std::string& path, const std::string& model) {
  const LocalMemory permissions = permissions_of(model);
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  if (!permissions || GetSecurityDescriptorControl(permissions.get(), &control, &revision) == 0) return;
  (control & SE_DACL_PROTECTED) != 0 ? set_permissions(path, permissions) : make_private(path);
}

bool seek(std::FILE* file, std::uint64_t offset) {
  return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
}

std::uint64_t size_of_file(std::FILE* file) {
  LARGE_INTEGER size{};
  return GetFileSizeEx(handle_of(file), &size) != 0 ? static_cast<std::uint64_t>(size.QuadPart) : 0;
}

std::chrono::system_clock::time_point modified_at(std::FILE* file) {
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::sys_days epoch = std::chrono::year{1601} / 1 / 1;
  FILE_BASIC_INFO info{};
  if (GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &info, sizeof info) == 0) return {};
  return epoch + Ticks{info.LastWriteTime.QuadPart};
}

bool sync_to_disk(std::FILE* file) {
  return std::fflush(file) == 0 && (FlushFileBuffers(handle_of(file)) != 0 || set_errno());
}

bool sync_to_disk(const std::string& path) {
  const OpenFile file = open_file(path, {GENERIC_WRITE, OPEN_EXISTING, "wb", nullptr, FILE_FLAG_BACKUP_SEMANTICS});
  return file && sync_to_disk(file.get());
}

// A locked range cannot be read, so this locks a byte that no file reaches.
bool try_lock(std::FILE* file) {
  OVERLAPPED place{};
  place.OffsetHigh = 0x4000'0000;
  return LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0 ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

// Only one handle can have the right to delete, unless each shares it.
Registration try_lock_folder(const std::string& path) {
  const std::filesystem::path name = to_path(path);
  const DWORD kind = GetFileAttributesW(name.c_str()) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
  if (kind != FILE_ATTRIBUTE_DIRECTORY) return nullptr;
  HANDLE folder = CreateFileW(name.c_str(), DELETE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return folder != INVALID_HANDLE_VALUE ? Registration(folder, CloseHandle) : nullptr;
}

bool is_at(std::FILE* file, const std::string& path) {
  const OpenFile other = open_file(path, {FILE_READ_ATTRIBUTES, OPEN_EXISTING, "rb"});
  BY_HANDLE_FILE_INFORMATION opened{};
  BY_HANDLE_FILE_INFORMATION named{};
  return other && GetFileInformationByHandle(handle_of(file), &opened) != 0 &&
         GetFileInformationByHandle(handle_of(other.get()), &named) != 0 &&
         opened.dwVolumeSerialNumber == named.dwVolumeSerialNumber && opened.nFileIndexHigh == named.nFileIndexHigh &&
         opened.nFileIndexLow == named.nFileIndexLow;
}

void close_on_exec(std::intptr_t socket) {
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

// _isatty() is also true of NUL.
bool is_terminal(std::FILE* file) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(file), &mode) != 0;
}

// A pipe does not say how full it is, and a console blocks while text is selected.
bool standard_error_has_room(std::size_t /*size*/) {
  return GetFileType(GetStdHandle(STD_ERROR_HANDLE)) == FILE_TYPE_DISK;
}

void write_standard_error(std::string_view text) {
  HANDLE output = GetStdHandle(STD_ERROR_HANDLE);
  DWORD size = 0;
  if (DWORD mode = 0; GetConsoleMode(output, &mode) != 0) {
    // The console's code page is the game's to choose.
    const std::wstring wide = to_path(text).native();
    WriteConsoleW(output, wide.data(), static_cast<DWORD>(wide.size()), &size, nullptr);
    return;
  }
  while (!text.empty() && WriteFile(output, text.data(), static_cast<DWORD>(text.size()), &size, nullptr) != 0)
    text.remove_prefix(size);
}

}  // namespace mayfly::detail
