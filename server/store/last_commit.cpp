#include "last_commit.h"

#include <array>
#include <cerrno>
#include <system_error>

#include "checksum.h"

namespace mayfly::detail {
namespace {

/// Four 64-bit numbers. They fit in one sector, so a write is atomic across a power cut.
using Record = std::array<std::array<Bytef, sizeof(std::uint64_t)>, 4>;

Record record_of(const LastCommit& commit) {
  const std::uint64_t mark = commit.is_file_marked ? 1 : 0;
  return {little_endian(commit.number), little_endian(commit.last_id), little_endian(mark),
          little_endian(checksum_of({commit.number, commit.last_id, mark}))};
}

std::uint64_t number_in(const Record& record, std::size_t index) {
  std::uint64_t number = 0;
  for (std::size_t byte = 0; byte < sizeof number; ++byte) number |= std::uint64_t{record[index][byte]} << (8 * byte);
  return number;
}

[[noreturn]] void refuse_record(const StorePath& path, const std::string& verb) {
  const std::string cause = std::generic_category().message(errno);
  path.refuse("its " + std::string(commit_suffix) + " file cannot be " + verb + ": " + cause);
}

}  // namespace

std::optional<LastCommit> read_last_commit(const StorePath& path) {
  const OpenFile file = open_to_read(path.file(commit_suffix));
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) refuse_record(path, "read");
  std::setvbuf(file.get(), nullptr, _IONBF, 0);
  // Retry, since a read may race with a running server's write.
  for (int attempt = 0; attempt < 3; ++attempt) {
    Record record{};
    if (!seek(file.get(), 0)) refuse_record(path, "read");
    const std::size_t size = std::fread(record.data(), 1, sizeof record, file.get());
    if (std::ferror(file.get()) != 0) refuse_record(path, "read");
    // A crash happened between creating the file and writing it.
    if (size == 0) return std::nullopt;
    const LastCommit commit{number_in(record, 0), number_in(record, 1), number_in(record, 2) != 0};
    if (record == record_of(commit)) return commit;
  }
  return LastCommit{.is_damaged = true};
}

void LastCommitWriter::write(const StorePath& path, const LastCommit& commit) {
  if (!file_ || !path.has(commit_suffix)) {
    // Use the store's permissions, since anyone who reads the store must read this file too.
    file_ = open_to_overwrite(path.file(commit_suffix), path.file());
  }
  const Record record = record_of(commit);
  if (!file_ || !seek(file_.get(), 0) || std::fwrite(record.data(), sizeof record, 1, file_.get()) != 1 ||
      !sync_to_disk(file_.get())) {
    refuse_record(path, "written");
  }
}

}  // namespace mayfly::detail
