#include "open_store.h"

#include <spdlog/logger.h>

#include <future>
#include <thread>

#include "leased_store.h"
#include "room/tick_processor.h"
#include "server/server_access.h"
#include "store/exclusive_store.h"
#include "store/postgres_url.h"

namespace mayfly {
namespace detail {
namespace {

/// A server that has crashed keeps its lease for a while, so one that is started again waits for that long.
RoomStart claim_only_room(SharedStore& store, const RoomClaim& claim, spdlog::logger& logger) {
  const Duration patience = store.options().lease + std::chrono::seconds{2};
  const TimePoint deadline = std::chrono::steady_clock::now() + patience;
  for (bool is_first = true;; is_first = false) {
    const auto outcome = std::make_shared<std::promise<Result<RoomStart>>>();
    store.claim(claim, [outcome](Result<RoomStart> start) { outcome->set_value(std::move(start)); });
    Result<RoomStart> start = outcome->get_future().get();
    if (!start) throw StoreError(start.error());
    if (start->lease) return std::move(*start);
    if (std::chrono::steady_clock::now() >= deadline)
      throw StoreError(ErrorCode::FileFailed,
                       "the store " + store.name() + " is in use by another server with one world");
    if (is_first)
      logger.warn("waiting up to {} s for another server's lease on the store to end", Seconds(patience).count());
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
}

void open_shared(Server& server, const StoreOptions& options, std::unique_ptr<StoreFile> file,
                 const ReadSeed& read_seed) {
  Result<WorldSeed> seed = read_seed ? read_seed() : WorldSeed{};
  if (!seed) throw StoreError(seed.error());
  const TickProcessor& processor = ServerAccess::processor(server);
  spdlog::logger& logger = ServerAccess::logger(server);
  auto store = std::make_shared<SharedStore>(options, std::make_shared<SchemaModel>(processor.model()),
                                             logger.clone(logger.name()), std::move(file));
  RoomStart start = claim_only_room(*store, {.seed = std::make_shared<WorldSeed>(std::move(*seed))}, logger);
  logger.info("the store {} has {} entities in the world", store->name(), start.stored.size());
  attach_store(server, std::move(store), std::move(start));
}

}  // namespace

void check_options(const StoreOptions& options) {
  if (options.commit_period < Duration::zero() || options.commit_period > std::chrono::hours{24})
    misuse({"a store's commit_period must be from 0 to 24 hours"});
}

ServerStore& attach_store(Server& server, std::shared_ptr<StoreQueue> store, RoomStart start) {
  auto leased = std::make_unique<LeasedStore>(server, std::move(store), std::move(start));
  ServerStore& attached = *leased;
  ServerAccess::processor(server).attach(std::move(leased));
  ServerAccess::acceptor(server).use_random_anonymous_names();
  return attached;
}

Result<Store*> open_store_with_seed(Server& server, StoreOptions options, const ReadSeed& read_seed) {
  TickProcessor& processor = ServerAccess::processor(server);
  check_options(options);
  if (EntityStore* store = processor.world_host().entity_store(); store != nullptr && store->is_recorded())
    return store;
  if (processor.tick() != 0 || processor.journal().last_id() != 0 || find_store(server) != nullptr)
    misuse({"open a server's store once, before it has had an entity or a tick"});
  if (!processor.may_open_store_files()) options.file.clear();
  try {
    std::unique_ptr<StoreFile> file;
    if (!is_postgres_url(options.file))
      file = std::make_unique<StoreFile>(options.file,
                                         options.file.empty() ? StoreFile::Role::InMemory : StoreFile::Role::Writer);
    if (!file || file->is_shared()) {
      open_shared(server, options, std::move(file), read_seed);
    } else {
      processor.attach(std::make_unique<ExclusiveStore>(server, options, std::move(file)));
    }
    if (!options.file.empty()) ServerAccess::acceptor(server).use_random_anonymous_names();
    return find_store(server);
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

}  // namespace detail

Result<Store*> open_store(Server& server, const StoreOptions& options) {
  if (options.file.empty()) detail::misuse({"a store needs a file; a test can use open_store_in_memory()"});
  return detail::open_store_with_seed(server, options, nullptr);
}

Store& open_store_in_memory(Server& server) { return *detail::open_store_with_seed(server, {}, nullptr).value(); }

Store* find_store(Server& server) { return detail::ServerAccess::processor(server).world_host().entity_store(); }

}  // namespace mayfly
