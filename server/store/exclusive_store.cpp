#include "exclusive_store.h"

#include <spdlog/logger.h>

#include <filesystem>
#include <utility>

#include "base/paths.h"
#include "room/tick_processor.h"

namespace mayfly::detail {
namespace {

/// 0 is left unchanged, because it marks a new store.
std::uint64_t with_lease(std::uint64_t last_id) { return last_id == 0 ? 0 : last_id + id_block_size; }

std::vector<StoredEntity> find_key(StoreFile& file, const std::string& key) {
  const std::uint64_t id = file.id_of_key(key);
  return id != 0 ? file.find_family(id) : std::vector<StoredEntity>();
}

}  // namespace

ExclusiveStore::ExclusiveStore(Server& server, const StoreOptions& options, std::unique_ptr<StoreFile> file)
    : ServerStore(server, options),
      path_(options.file.empty() ? "" : to_utf8(std::filesystem::absolute(to_path(options.file)))),
      file_(std::move(file)),
      data_version_(options.data_version) {
  KeptDetail kept;
  file_->transact([&] {
    kept = adopt(*file_, processor_.replica().model(), options);
    const StoreFile::Summary summary = file_->summary();
    last_id_ = summary.last_id;
    gathered_tick_ = summary.tick;
    leased_id_ = with_lease(last_id_);
    file_->set_summary({leased_id_, gathered_tick_, data_version_});
  });
  is_new_ = last_id_ == 0;
  processor_.journal().take_ids(last_id_);
  std::size_t unloaded_count = 0;
  // Decoding cannot fail, since adopt() has checked every value.
  file_->each_entity([&](StoredEntity& entity) {
    entity.is_loaded() ? restore(entity.id, std::move(entity.values)) : void(++unloaded_count);
  });
  logger_.info("the store {} has {} entities in the world and {} unloaded", file_->name(),
               processor_.replica().entities().size(), unloaded_count);
  writer_.emplace(make_writer(std::move(kept)));
}

auto ExclusiveStore::submit(Commit commit) -> std::future<Outcome> {
  next_leased_id_ = is_finishing_ ? last_id_ : with_lease(last_id_);
  return std::async(std::launch::async,
                    [this, summary = StoreFile::Summary{next_leased_id_, commit.tick, data_version_},
                     loads = std::move(commit.loads)] { return write(summary, loads); });
}

auto ExclusiveStore::write(const StoreFile::Summary& summary, const std::vector<Load>& loads) -> Outcome {
  const auto started = std::chrono::steady_clock::now();
  Outcome outcome;
  outcome.committed = try_transaction(*file_, [&] {
    writer_->write(*file_, batch_);
    file_->set_summary(summary);
    for (const Load& order : loads) outcome.found.push_back({{find_key(*file_, order.keys.front())}});
  });
  if (outcome.committed) batch_.clear();
  outcome.time = std::chrono::steady_clock::now() - started;
  return outcome;
}

void ExclusiveStore::note_outcome(const Outcome& outcome) {
  if (outcome.committed) leased_id_ = next_leased_id_;
}

// A clean shutdown returns the unused part of the lease, so only a crash skips ids.
bool ExclusiveStore::has_own_work() const {
  return is_finishing_ ? leased_id_ != last_id_ : with_lease(last_id_) > leased_id_ + id_block_size / 2;
}

auto ExclusiveStore::look_up(const std::string& key) -> Result<std::optional<Saved>> {
  // An in-memory store has only one connection, so wait for the commit that is using it.
  if (path_.empty() && is_committing()) std::ignore = finish_commit();
  try {
    if (!path_.empty() && !reader_) reader_.emplace(path_, StoreFile::Role::Reader);
    StoreFile& source = reader_ ? *reader_ : *file_;
    std::vector<StoredEntity> family;
    source.transact([&] { family = find_key(source, key); });
    return to_saved(std::move(family));
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

void ExclusiveStore::note_gathered(const std::set<std::uint64_t>& /*departed*/) {
  // If its very first frame threw, the store stays new, unless a client could have seen the frame's ids.
  if (!has_failed_frame_ || leased_id_ != 0 || processor_.peers().size() > 1) last_id_ = processor_.journal().last_id();
  // This blocks the tick on a commit, but only for a new store's first entities, or after a huge jump in ids.
  if (last_id_ <= leased_id_ || flush() || last_id_ <= leased_id_) return;
  logger_.error("closing, since new ids could be used again after a crash");
  give_up({DisconnectReason::ServerShutDown, "the server's store has failed"});
}

void ExclusiveStore::close() {
  // Close the reader first, so that the writer's connection is the last and checkpoints the WAL.
  reader_.reset();
  file_.reset();
}

}  // namespace mayfly::detail
