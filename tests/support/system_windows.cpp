#include <windows.h>
// This needs windows.h first.
#include <aclapi.h>

#include <memory>

#include "base/paths.h"
#include "system.h"

namespace mayfly::test {

bool is_private(const std::filesystem::path& file) {
  ACL* list = nullptr;
  void* permissions = nullptr;
  GetNamedSecurityInfoW(file.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, &list, nullptr,
                        &permissions);
  const std::unique_ptr<void, decltype(&LocalFree)> owner(permissions, LocalFree);
  if (list == nullptr) return false;
  int account_count = 0;
  for (DWORD index = 0; index < list->AceCount; ++index) {
    void* entry = nullptr;
    GetAce(list, index, &entry);
    // Wine always adds the system itself.
    void* account = &static_cast<ACCESS_ALLOWED_ACE*>(entry)->SidStart;
    if (IsWellKnownSid(account, WinWorldSid) != 0) return false;
    if (IsWellKnownSid(account, WinLocalSystemSid) == 0) ++account_count;
  }
  return account_count == 1;
}

void set_environment_variable(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(detail::to_path(name).c_str(), detail::to_path(value).c_str());
}

}  // namespace mayfly::test
