#include "temporary_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>
#include <tuple>

#include "store_path.h"

namespace mayfly::detail {
namespace {

constexpr std::string_view temporary_suffix = ".partial-";
constexpr std::string_view random_part = "XXXXXX";
constexpr std::string_view temporary_name = "/draft";

std::atomic<const TemporaryFile*> active_temporary = nullptr;

Descriptor lock_folder(const std::string& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (lock && flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  return Descriptor();
}

/// The folder is left in place if it holds any other file.
void remove_temporary(const std::string& folder) {
  for (const char* ending : store_suffixes) unlink((folder + std::string(temporary_name) + ending).c_str());
  rmdir(folder.c_str());
}

void remove_abandoned_temporaries(const std::filesystem::path& target) {
  namespace fs = std::filesystem;
  const std::string start = target.filename().string() + std::string(temporary_suffix);
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(target).parent_path(), unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(start) || name.size() != start.size() + random_part.size()) continue;
    if (const Descriptor lock = lock_folder(entry.path())) remove_temporary(entry.path());
  }
}

}  // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& target)
    : folder_(target.string() + std::string(temporary_suffix) + std::string(random_part)) {
  remove_abandoned_temporaries(target);
  if (mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  lock_ = lock_folder(folder_);
  path_ = folder_ + std::string(temporary_name);
  if (!Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR))) {
    const int cause = errno;
    remove_temporary(folder_);
    throw std::system_error(cause, std::generic_category());
  }
  active_temporary = this;
  for (std::size_t index = 0; index < ending_signals.size(); ++index) {
    earlier_handlers_[index] = std::signal(ending_signals[index], remove_and_end);
    // Leave a signal alone if it is already handled or ignored, as under nohup.
    if (earlier_handlers_[index] != SIG_DFL) std::ignore = std::signal(ending_signals[index], earlier_handlers_[index]);
  }
}

TemporaryFile::~TemporaryFile() {
  remove_temporary(folder_);
  for (std::size_t index = 0; index < ending_signals.size(); ++index)
    std::ignore = std::signal(ending_signals[index], earlier_handlers_[index]);
  active_temporary = nullptr;
}

void TemporaryFile::remove_and_end(int signal) {
  if (const TemporaryFile* temporary = active_temporary) {
    unlink(temporary->path_.c_str());
    rmdir(temporary->folder_.c_str());
  }
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

}  // namespace mayfly::detail
