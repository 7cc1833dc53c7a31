#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server_store.h"
#include "store_file.h"

namespace mayfly::detail {

/// The store of a server that has an SQLite file to itself.
class ExclusiveStore final : public ServerStore {
 public:
  /// Throws StoreError.
  ExclusiveStore(Server& server, const StoreOptions& options, std::unique_ptr<StoreFile> file);
  ~ExclusiveStore() override { await_commit(); }

  /// Use only before the first tick, when no commit can be running.
  [[nodiscard]] StoreFile& file() { return *file_; }

 private:
  std::future<Outcome> submit(Commit commit) override;
  void note_outcome(const Outcome& outcome) override;
  [[nodiscard]] bool has_own_work() const override;
  Result<std::optional<Saved>> look_up(const std::string& key) override;
  void note_gathered(const std::set<std::uint64_t>& departed) override;
  void close() override;

  Outcome write(const StoreFile::Summary& summary, const std::vector<Load>& loads);

  std::string path_;
  std::unique_ptr<StoreFile> file_;
  /// A read connection for the tick thread, which must not wait for a commit. Opened on first use.
  std::optional<StoreFile> reader_;
  std::optional<BatchWriter> writer_;
  std::uint32_t data_version_;
  /// As of the last completed tick.
  std::uint64_t last_id_ = 0;
  /// Ids up to this one are reserved on disk.
  std::uint64_t leased_id_ = 0;
  /// The same, once the running commit has succeeded.
  std::uint64_t next_leased_id_ = 0;
};

}  // namespace mayfly::detail
