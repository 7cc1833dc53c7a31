#include "server_store.h"

#include <spdlog/logger.h>

#include <filesystem>
#include <iterator>
#include <utility>

#include "adoption.h"
#include "net/network.h"
#include "room/store_replies.h"
#include "room/tick_processor.h"
#include "server/server_access.h"
#include "store_error.h"
#include "unknown_fields.h"

namespace mayfly {
namespace detail {
namespace {

/// Clients see an id long before its tick is committed. So each commit reserves this many ids ahead, and the server
/// skips them after a crash.
constexpr std::uint64_t id_lease = 100'000'000;

/// 0 is left unchanged, because it marks a new store.
std::uint64_t with_lease(std::uint64_t last_id) { return last_id == 0 ? 0 : last_id + id_lease; }

std::map<std::uint32_t, Carrying> find_carrying(Server& server, const SchemaModel& model) {
  std::map<std::uint32_t, Carrying> components;
  for (const ComponentType& type : model.components()) {
    const ComponentChannel* channel = WorldAccess::replicator(server.world()).channels().component(type.id);
    const MessageTable* table = channel != nullptr ? &channel->table() : nullptr;
    // If the server has no struct for a game's component, only clients change it, and their structs keep the unknown
    // fields.
    const bool in_blobs =
        type.id >= first_game_component_id && (table == nullptr || carries_unknown_fields(*type.message, *table));
    components[type.id] = {in_blobs, table};
  }
  return components;
}

capture::StoreReply failed_reply(CommandStatus status, const std::string& text) {
  capture::StoreReply reply;
  reply.set_status(static_cast<std::uint32_t>(status));
  reply.set_failure(text);
  return reply;
}

}  // namespace

void ServerStore::Waiters::add(Waiters more) {
  held.insert(held.end(), more.held.begin(), more.held.end());
  std::ranges::move(more.loads, std::back_inserter(loads));
}

ServerStore::ServerStore(Server& server, const StoreOptions& options)
    : server_(server),
      processor_(ServerAccess::processor(server)),
      logger_(ServerAccess::logger(server)),
      commit_period_(options.commit_period),
      waits_for_disk_(ServerAccess::network(server).has_virtual_time()),
      tracker_(processor_.journal(), processor_.world_host()),
      path_(options.file.empty() ? "" : std::filesystem::absolute(options.file).string()) {
  StoreFile file(options.file, options.file.empty() ? StoreFile::Role::InMemory : StoreFile::Role::Writer);
  const SchemaModel& model = processor_.replica().model();
  KeptDetail kept;
  file.transact([&] {
    kept = adopt(file, model, options);
    gathered_ = file.summary();
    gathered_.data_version = options.data_version;
    leased_id_ = with_lease(gathered_.last_id);
    file.set_summary({leased_id_, gathered_.tick, gathered_.data_version});
  });
  is_new_ = gathered_.last_id == 0;
  processor_.journal().take_ids(gathered_.last_id);
  std::size_t unloaded_count = 0;
  WorldHost& host = processor_.world_host();
  file.each_entity([&](StoredEntity& entity) {
    if (!entity.is_loaded()) return void(++unloaded_count);
    // Decoding cannot fail, since adopt() has checked every value.
    host.create_with(entity.id, host.decode_saved(std::move(entity.values)));
    tracker_.note_loaded(entity.id, /*is_stored_as_loaded=*/true);
  });
  logger_.info("the store {} has {} entities in the world and {} unloaded", file.name(),
               processor_.replica().entities().size(), unloaded_count);
  committer_.emplace(std::move(file), model, std::move(kept), find_carrying(server, model));
}

auto ServerStore::find(const std::string& key) -> Result<std::optional<Saved>> {
  Result<std::optional<Saved>> found = look_up(key);
  capture::StoreAnswers* answers = processor_.recorder().store_answers();
  if (answers == nullptr) return found;
  capture::StoreLookUp& recorded = *answers->add_look_ups();
  recorded.set_key(key);
  if (!found) recorded.set_error(found.error().message);
  if (!found || !*found) return found;
  to_capture((*found)->id, (*found)->values, *recorded.add_entities());
  for (const auto& [id, values] : (*found)->relatives) to_capture(id, values, *recorded.add_entities());
  return found;
}

auto ServerStore::look_up(const std::string& key) -> Result<std::optional<Saved>> {
  if (!committer_) return Error{ErrorCode::FileFailed, "the store has been closed"};
  // An in-memory store has only one connection, so wait for the commit that is using it.
  if (path_.empty() && running_commit_) std::ignore = finish_commit();
  try {
    if (!path_.empty() && !reader_) reader_.emplace(path_, StoreFile::Role::Reader);
    StoreFile& source = reader_ ? *reader_ : file();
    std::vector<StoredEntity> family;
    source.transact([&] { family = source.find_key(key); });
    std::optional<Saved> found;
    for (auto& [id, residence, values] : family)
      found ? found->relatives.push_back({id, std::move(values)}) : void(found = Saved{id, std::move(values)});
    return found;
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

Result<> ServerStore::flush() {
  Result<> flushed = commit_all();
  capture::StoreAnswers* answers = flushed ? nullptr : processor_.recorder().store_answers();
  if (answers != nullptr) answers->set_flush_error(flushed.error().message);
  return flushed;
}

Result<> ServerStore::commit_all() {
  if (running_commit_) std::ignore = finish_commit();
  while (has_work()) {
    start_commit();
    if (Result<> committed = finish_commit(); !committed) return committed;
  }
  return {};
}

auto ServerStore::figures() const -> Figures {
  Figures figures = figures_;
  figures.lag = now_ - batch_since_.value_or(gathering_since_.value_or(now_));
  return figures;
}

void ServerStore::begin_tick(bool is_last) {
  if (is_last) std::ignore = flush();
  for (FinishedCommit& finished : std::exchange(finished_commits_, {})) answer(finished);
  missed_keys_.clear();
  if (loads_under_way_ == 0) departed_.clear();
}

void ServerStore::note_frame(bool is_finished) {
  if (!is_finished && !has_failed_frame_) {
    std::ignore = flush();
    logger_.warn("game code threw, so the store stays as it is until another frame has run to its end");
  }
  has_failed_frame_ = !is_finished;
}

void ServerStore::end_tick(TimePoint now) {
  if (!committer_) return;
  tracker_.gather(loads_under_way_ != 0 ? &departed_ : nullptr);
  gathered_.tick = processor_.tick();
  has_ended_a_tick_ = true;
  // If its very first frame threw, the store stays new, unless a client could have seen the frame's ids.
  if (!has_failed_frame_ || leased_id_ != 0 || processor_.peers().size() > 1)
    gathered_.last_id = processor_.journal().last_id();
  if (tracker_.has_changes() && !gathering_since_) gathering_since_ = now;
  waiters_.add({processor_.router().take_held(), std::exchange(new_loads_, {})});
  if (gathered_.last_id > leased_id_) extend_id_lease();
  poll(now);
}

void ServerStore::poll(TimePoint now) {
  now_ = now;
  if (running_commit_ &&
      (waits_for_disk_ || running_commit_->outcome.wait_for(Duration::zero()) == std::future_status::ready))
    std::ignore = finish_commit();
  // Answer pending loads before starting another commit, so that `departed_` can be cleared and stays small.
  if (running_commit_ || loads_under_way_ != 0 || !has_work() || (now < next_commit_ && waiters_.empty())) return;
  next_commit_ = now + commit_period_;
  start_commit();
}

Result<> ServerStore::finish() {
  if (!committer_) return {};
  is_finishing_ = true;
  Result<> flushed = flush();
  if (!flushed) logger_.error("the last changes are lost: {}", flushed.error().message);
  // Close the reader first, so that the writer's connection is the last and checkpoints the WAL.
  reader_.reset();
  committer_.reset();
  return flushed;
}

bool ServerStore::has_work() const {
  if (!committer_) return false;
  // A clean shutdown returns the unused part of the lease, so only a crash skips ids.
  const bool has_lease_to_change =
      is_finishing_ ? leased_id_ != gathered_.last_id : with_lease(gathered_.last_id) > leased_id_ + id_lease / 2;
  return has_failed_ || has_lease_to_change || (!has_failed_frame_ && (tracker_.has_changes() || !waiters_.empty()));
}

void ServerStore::start_commit() {
  std::vector<std::string> keys;
  const bool has_latest = !has_failed_ && !has_failed_frame_;
  if (has_latest) {
    tracker_.swap_batch(batch_);
    batch_tick_ = gathered_.tick;
    is_batch_of_this_run_ = has_ended_a_tick_;
    batch_since_ = std::exchange(gathering_since_, std::nullopt);
    for (const Load& order : waiters_.loads) keys.push_back(order.key);
    loads_under_way_ += keys.size();
  }
  const StoreFile::Summary summary{is_finishing_ ? gathered_.last_id : with_lease(gathered_.last_id), batch_tick_,
                                   gathered_.data_version};
  const auto commit = [this, summary, keys = std::move(keys)] { return committer_->commit(batch_, summary, keys); };
  running_commit_ = {std::exchange(waiters_, {}), summary.last_id, has_latest, std::async(std::launch::async, commit)};
}

Result<> ServerStore::finish_commit() {
  RunningCommit running_commit = *std::exchange(running_commit_, std::nullopt);
  FinishedCommit finished{std::move(running_commit.waiters), running_commit.outcome.get()};
  Result<> committed = finished.outcome.committed;
  const bool had_failed = std::exchange(has_failed_, !committed);
  ++(committed ? figures_.commits : figures_.failures);
  figures_.time_committing += finished.outcome.time;
  if (committed) {
    if (had_failed) logger_.info("the store is being written again");
    leased_id_ = running_commit.last_id;
    committed_tick_ = is_batch_of_this_run_ ? batch_tick_ : 0;
    batch_since_.reset();
  } else {
    if (!had_failed)
      logger_.error("{}; the game goes on, and its changes are kept to try again", committed.error().message);
    if (running_commit.has_latest) loads_under_way_ -= finished.waiters.loads.size();
  }
  if (committed && !running_commit.has_latest) {
    // This commit did not include the changes that the waiters need, so they wait for the next one.
    finished.waiters.add(std::exchange(waiters_, {}));
    waiters_ = std::move(finished.waiters);
  } else if (!finished.waiters.empty()) {
    finished_commits_.push_back(std::move(finished));
  }
  return committed;
}

void ServerStore::answer(FinishedCommit& finished) {
  const auto send = [this](std::uint64_t route, capture::StoreReply reply) {
    reply.set_route(route);
    return apply_store_reply(processor_, reply).value();
  };
  const auto& [held, loads] = finished.waiters;
  if (!finished.outcome.committed) {
    // The cause is logged, and is not revealed to clients.
    const capture::StoreReply reply =
        failed_reply(CommandStatus::InternalError, "the server's store could not be written");
    for (const std::uint64_t route : held) send(route, reply);
    for (const Load& order : loads) send(order.route, reply);
    return;
  }
  capture::StoreReply release;
  release.set_releases(true);
  for (const std::uint64_t route : held) send(route, release);
  loads_under_way_ -= loads.size();
  for (std::size_t index = 0; index < loads.size(); ++index) {
    if (!processor_.router().is_pending(loads[index].route)) continue;
    std::optional<capture::StoreReply> reply = complete(loads[index], finished.outcome.found[index]);
    if (!reply) {
      load(loads[index]);
      continue;
    }
    for (const std::uint64_t id : send(loads[index].route, std::move(*reply))) note_loaded(id);
  }
}

std::optional<capture::StoreReply> ServerStore::complete(const Load& order, const std::vector<StoredEntity>& found) {
  if (!processor_.peers().contains(order.tied_to))
    return failed_reply(CommandStatus::ApplicationError, "the client to tie it to has gone");
  capture::StoreReply reply;
  reply.set_tied_to(static_cast<std::uint64_t>(order.tied_to));
  if (found.empty()) {
    // The first caller to miss a key will probably create the entity, so the others retry in order to find it.
    if (!missed_keys_.insert(order.key).second) return std::nullopt;
    if (!order.otherwise) return failed_reply(CommandStatus::NotFound, "no entity has that key");
    to_capture(0, *order.otherwise, *reply.add_entities());
    return reply;
  }
  reply.set_entity(found.front().id);
  if (processor_.replica().slot_of(found.front().id)) return reply;
  for (const StoredEntity& member : found) {
    if (departed_.contains(member.id) || processor_.journal().slot_of(member.id)) return std::nullopt;
    to_capture(member.id, member.values, *reply.add_entities());
  }
  return reply;
}

// Blocks the tick on a commit. This happens only for a new store's first entities, or after a huge jump in ids.
void ServerStore::extend_id_lease() {
  if (flush()) return;
  if (gathered_.last_id <= leased_id_) return;
  logger_.error("closing, since new ids could be used again after a crash");
  processor_.disconnect_all({DisconnectReason::ServerShutDown, "the server's store has failed"});
  server_.stop_admitting("the server's store has failed");
  server_.stop();
}

}  // namespace detail

namespace {

Result<Store*> attach_store(Server& server, StoreOptions options) {
  detail::TickProcessor& processor = detail::ServerAccess::processor(server);
  if (options.commit_period < Duration::zero() || options.commit_period > std::chrono::hours{24}) {
    detail::misuse({"a store's commit_period must be from 0 to 24 hours"});
  }
  if (detail::EntityStore* store = processor.world_host().entity_store(); store != nullptr && store->is_recorded())
    return store;
  if (processor.tick() != 0 || processor.journal().last_id() != 0 || find_store(server) != nullptr) {
    detail::misuse({"open a server's store once, before it has had an entity or a tick"});
  }
  if (!processor.may_open_store_files()) options.file.clear();
  try {
    processor.attach(std::make_unique<detail::ServerStore>(server, options));
    if (!options.file.empty()) detail::ServerAccess::acceptor(server).use_random_anonymous_names();
    return find_store(server);
  } catch (const detail::StoreError& failure) {
    return failure.error();
  }
}

}  // namespace

Result<Store*> open_store(Server& server, const StoreOptions& options) {
  if (options.file.empty()) detail::misuse({"a store needs a file; a test can use open_store_in_memory()"});
  return attach_store(server, options);
}

Store& open_store_in_memory(Server& server) { return *attach_store(server, {}).value(); }

Store* find_store(Server& server) { return detail::ServerAccess::processor(server).world_host().entity_store(); }

}  // namespace mayfly
