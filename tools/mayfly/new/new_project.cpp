#include "new_project.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/letter_case.h"
#include "base/paths.h"
#include "base/printable.h"
#include "mayfly/version.h"
#include "platform/process.h"
#include "templates.h"

namespace mayfly::tool {
namespace {

namespace fs = std::filesystem;

std::string shown(const fs::path& path) { return detail::printable(detail::to_utf8(path)); }

/// It becomes the name of CMake targets, programs and an npm package.
Result<> check_name(const std::string& name) {
  constexpr std::size_t longest = 64;
  const std::string lowered = detail::lower_case(name);
  if (name.empty() || name.size() > longest || lowered.front() < 'a' ||
      lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    return Error{ErrorCode::InvalidArgument,
                 "a project's name is a letter and up to 63 more letters, digits, - and _, but this is '" +
                     detail::printable(name) + "'"};
  }
  if (lowered == "mayfly") return Error{ErrorCode::InvalidArgument, "the name mayfly clashes with Mayfly's programs"};
  return {};
}

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view placeholder = "minimal";
  for (auto at = text.find(placeholder); at != std::string::npos; at = text.find(placeholder, at + name.size()))
    text.replace(at, placeholder.size(), name);
  return text;
}

/// Empty for C++, whose project finds the installed libraries.
Result<fs::path> find_package(const NewProjectOptions& options) {
  if (options.language == "cpp") {
    if (options.package.empty()) return fs::path();
    return Error{ErrorCode::InvalidArgument, "--package is for --language csharp or typescript"};
  }
  const fs::path installed =
      detail::program_path().parent_path().parent_path() / "share" / "mayfly" /
      (options.language == "csharp" ? "Mayfly." MAYFLY_VERSION ".nupkg" : "mayfly-client-" MAYFLY_VERSION ".tgz");
  fs::path package = options.package.empty() ? installed : detail::to_path(options.package);
  if (detail::lower_case(detail::to_utf8(package.extension())) != installed.extension())
    return Error{ErrorCode::InvalidArgument, "--package must be a file such as " + shown(installed.filename())};
  if (fs::is_regular_file(package)) return package;
  return Error{ErrorCode::FileFailed, "there is no " + shown(package) + ": make it with ./run package " +
                                          options.language + " in Mayfly's checkout, and name it with --package"};
}

void write_files(const fs::path& folder, const std::string& language, const fs::path& package) {
  for (const auto& [name, text] : template_files(language)) {
    const fs::path path = folder / name;
    fs::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    if (!(file << with_name(std::string(text), detail::to_utf8(folder.filename())) << std::flush))
      throw fs::filesystem_error("", path, std::error_code(errno, std::generic_category()));
  }
  if (package.empty()) return;
  fs::create_directory(folder / "packages");
  // NuGet reads the version from the name.
  fs::copy_file(package, folder / "packages" / (language == "csharp" ? package.filename() : "mayfly-client.tgz"));
}

}  // namespace

Result<> write_project(const NewProjectOptions& options) {
  if (options.folder.empty()) return check_name("");
  const fs::path folder = (fs::absolute(detail::to_path(options.folder)) / "").lexically_normal().parent_path();
  if (Result<> named = check_name(detail::to_utf8(folder.filename())); !named) return named;
  const Result<fs::path> package = find_package(options);
  if (!package) return package.error();

  std::error_code failure;
  const bool is_new = fs::create_directories(folder, failure);
  if (failure) return Error{ErrorCode::FileFailed, "cannot create " + shown(folder) + ": " + failure.message()};
  if (!fs::is_empty(folder)) return Error{ErrorCode::FileFailed, shown(folder) + " exists, and is not empty"};
  try {
    write_files(folder, options.language, *package);
    return {};
  } catch (const fs::filesystem_error& error) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) fs::remove_all(entry, failure);
    if (is_new) fs::remove(folder, failure);
    return Error{ErrorCode::FileFailed, "cannot write " + shown(folder) + ": " + error.code().message()};
  }
}

}  // namespace mayfly::tool
