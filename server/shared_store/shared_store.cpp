#include "shared_store.h"

#include <spdlog/logger.h>

#include <algorithm>

#include "host_lease.h"
#include "lease_table.h"
#include "store/exclusive_store.h"

namespace mayfly::detail {
namespace {

constexpr int postgres_connection_count = 4;
/// SQLite has one writer, so many rooms' commits share a transaction and its wait for the disk.
constexpr std::size_t max_jobs_per_transaction = 256;

}  // namespace

SharedStore::SharedStore(const StoreOptions& options, std::shared_ptr<const SchemaModel> model,
                         std::shared_ptr<spdlog::logger> logger, std::unique_ptr<StoreTables> file)
    : options_(options), model_(std::move(model)), logger_(std::move(logger)) {
  if (options.lease < std::chrono::seconds{1} || options.lease > std::chrono::hours{1})
    misuse({"a store's lease must be from 1 s to 1 hour"});
  if (!file && !is_postgres_url(options.file))
    file = std::make_unique<StoreFile>(options.file, StoreFile::Role::Writer);
  file ? open_file(std::move(file)) : open_postgres();
  name_ = connections_.front()->name();
  registry_->set_on_end([this](std::uint64_t epoch, IdRange unused) {
    const auto end = [this, epoch, unused](StoreTables& tables) {
      LeaseTable leases(tables, *registry_);
      leases.revoke(epoch);
      leases.return_ids(unused);
    };
    // After a failure the lease is revoked by whoever next meets it.
    submit(end, [](const Result<>& /*outcome*/) {});
  });
  for (const std::unique_ptr<StoreTables>& tables : connections_)
    threads_.emplace_back([this, &tables] { serve(*tables); });
}

SharedStore::~SharedStore() {
  registry_->set_on_end(nullptr);
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_jobs_.notify_all();
  threads_.clear();
  if (!host_lease_ || !is_reachable()) return;
  host_lease_.reset();
  StoreTables& tables = *connections_.front();
  // After a failure the rows expire.
  std::ignore = try_transaction(tables, [&] {
    tables.database().run("DELETE FROM leases WHERE host = ?", registry_->host());
    tables.database().run("DELETE FROM hosts WHERE id = ?", registry_->host());
  });
}

void SharedStore::open_file(std::unique_ptr<StoreTables> file) {
  file->transact([&] {
    adopt_tables(*file, /*is_in_use=*/false);
    file->make_shared();
    file->database().run("DELETE FROM leases");
    file->database().run("DELETE FROM key_claims");
  });
  connections_.push_back(std::move(file));
}

void SharedStore::open_postgres() {
  Result<PostgresUrl> url = PostgresUrl::parse(options_.file);
  if (!url) throw StoreError(url.error());
  const PostgresDatabase::Options connection{std::move(*url),
                                             options_.password,
                                             "mayfly " + std::to_string(registry_->host()),
                                             {"SET idle_in_transaction_session_timeout = '60s'"}};
  auto store = std::make_unique<PostgresStore>(connection, /*is_reader=*/false);
  store->open();
  store->transact([&] {
    Database& database = store->database();
    store->lock_for_opening();
    fleet_id_ = store->fleet_id();
    const bool is_in_use = database.number("SELECT count(*) FROM hosts WHERE expires > clock_timestamp()") != 0;
    if (const std::uint32_t stored = store->summary().data_version; stored < options_.data_version) {
      if (is_in_use) {
        throw StoreError(ErrorCode::SchemaMismatch, "the store " + store->name() + " is in use with data version " +
                                                        std::to_string(stored) +
                                                        ": stop those hosts, and then migrate");
      }
      // A paused host must not write its old values afterwards.
      store->lock(StoreTables::Lock::Summary, 0);
      database.run("DELETE FROM leases");
    }
    adopt_tables(*store, is_in_use);
    database.run("DELETE FROM hosts WHERE expires < now() - interval '1 day'");
    database.run("DELETE FROM leases WHERE host NOT IN (SELECT id FROM hosts)");
    database.run("DELETE FROM key_claims WHERE epoch NOT IN (SELECT epoch FROM leases)");
    HostLease::renew(database, registry_->host(), options_.lease);
  });
  connections_.push_back(std::move(store));
  while (std::ssize(connections_) < postgres_connection_count)
    connections_.push_back(std::make_unique<PostgresStore>(connection, /*is_reader=*/false));
  host_lease_ = std::make_unique<HostLease>(connection, *registry_, options_.lease, *logger_);
}

void SharedStore::adopt_tables(StoreTables& tables, bool is_in_use) const {
  adopt(tables, *model_, options_, is_in_use);
  if (tables.summary().data_version == options_.data_version) return;
  tables.lock(StoreTables::Lock::Summary);
  StoreTables::Summary summary = tables.summary();
  summary.data_version = options_.data_version;
  tables.set_summary(summary);
}

bool SharedStore::is_reachable() const { return !host_lease_ || host_lease_->is_reachable(); }

std::uint64_t SharedStore::read_clock(StoreTables& tables) const {
  return tables.database().number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint");
}

void SharedStore::submit(Work work, OnDone on_done) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back({std::move(work), std::move(on_done)});
  }
  has_jobs_.notify_one();
}

void SharedStore::claim(RoomClaim claim, std::function<void(Result<RoomStart>)> on_done) {
  const auto start = std::make_shared<RoomStart>();
  submit([this, start, claim = std::move(claim)](
             StoreTables& tables) { *start = claim_room(tables, *registry_, *model_, options_.data_version, claim); },
         [start, on_done = std::move(on_done)](const Result<>& outcome) {
           if (outcome && start->lease) start->lease->is_committed = true;
           on_done(outcome ? Result<RoomStart>(std::move(*start)) : outcome.error());
         });
}

void SharedStore::serve(StoreTables& tables) {
  const auto run = [&](std::span<const Job> jobs) -> Result<> {
    // Otherwise every room would wait for its own timeout, one after the other.
    if (!is_reachable()) return Error{ErrorCode::Unavailable, "the store " + name_ + " cannot be reached"};
    return try_transaction(tables, [&] {
      for (const Job& job : jobs) job.work(tables);
    });
  };
  while (true) {
    std::vector<Job> jobs;
    {
      std::unique_lock lock(mutex_);
      has_jobs_.wait(lock, [this] { return !jobs_.empty() || is_stopping_; });
      for (; !jobs_.empty() && jobs.size() < (host_lease_ ? 1 : max_jobs_per_transaction); jobs_.pop_front())
        jobs.push_back(std::move(jobs_.front()));
    }
    if (jobs.empty()) return;
    const Result<> outcome = run(jobs);
    for (const Job& job : jobs) job.on_done(outcome || jobs.size() == 1 ? outcome : run({&job, 1}));
  }
}

}  // namespace mayfly::detail
