#include "server_store.h"

#include <spdlog/logger.h>

#include <iterator>
#include <utility>

#include "net/network.h"
#include "room/store_replies.h"
#include "room/tick_processor.h"
#include "server/server_access.h"

namespace mayfly::detail {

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
      tracker_(processor_.journal(), processor_.world_host()) {}

void ServerStore::await_commit() {
  if (running_commit_) running_commit_->outcome.wait();
}

void ServerStore::restore(std::uint64_t id, EntityTemplate values) {
  WorldHost& host = processor_.world_host();
  host.create_with(id, host.decode_saved(std::move(values)));
  tracker_.note_loaded(id, /*is_stored_as_loaded=*/true);
}

BatchWriter ServerStore::make_writer(KeptDetail kept) const {
  const SchemaModel& model = processor_.replica().model();
  std::map<std::uint32_t, ContainedUnknownFields> components;
  for (const ComponentType& type : model.components()) {
    const ComponentChannel* channel = WorldAccess::replicator(server_.world()).channels().component(type.id);
    const MessageTable* table = channel != nullptr ? &channel->table() : nullptr;
    // If the server has no struct for a game's component, only clients change it, and their structs keep the unknown
    // fields.
    const bool in_blobs =
        type.id >= first_game_component_id && (table == nullptr || carries_unknown_fields(*type.message, *table));
    components[type.id] = {in_blobs, table};
  }
  return {model, std::move(kept), std::move(components)};
}

auto ServerStore::to_saved(std::vector<StoredEntity> family) -> std::optional<Saved> {
  std::optional<Saved> saved;
  for (StoredEntity& member : family) {
    saved ? saved->relatives.push_back({member.id, std::move(member.values)})
          : void(saved = Saved{member.id, std::move(member.values)});
  }
  return saved;
}

auto ServerStore::find(const std::string& key) -> Result<std::optional<Saved>> {
  Result<std::optional<Saved>> found =
      is_closed_ ? Error{ErrorCode::FileFailed, "the store has been closed"} : look_up(key);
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
  if (is_closed_) return;
  now_ = now;
  std::set<std::uint64_t> departed;
  tracker_.gather(loads_under_way_ != 0 || is_shared() ? &departed : nullptr);
  if (loads_under_way_ != 0) departed_.insert(departed.begin(), departed.end());
  gathered_tick_ = processor_.tick();
  has_ended_a_tick_ = true;
  if (tracker_.has_changes() && !gathering_since_) gathering_since_ = now;
  waiters_.add({processor_.router().take_held(), std::exchange(new_loads_, {})});
  note_gathered(departed);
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

bool ServerStore::is_idle() const {
  return !running_commit_ && !has_work() && finished_commits_.empty() && new_loads_.empty();
}

Result<> ServerStore::try_to_finish() {
  if (is_closed_) return {};
  is_finishing_ = true;
  if (Result<> flushed = flush(); !flushed) return flushed;
  is_closed_ = true;
  close();
  return {};
}

Result<> ServerStore::finish() {
  Result<> finished = try_to_finish();
  if (finished) return finished;
  logger_.error("the last changes are lost: {}", finished.error().message);
  is_closed_ = true;
  close();
  return finished;
}

bool ServerStore::has_work() const {
  if (is_closed_) return false;
  return has_failed_ || has_own_work() || (!has_failed_frame_ && (tracker_.has_changes() || !waiters_.empty()));
}

void ServerStore::start_commit() {
  const bool has_latest = !has_failed_ && !has_failed_frame_;
  if (has_latest) {
    tracker_.swap_batch(batch_);
    batch_tick_ = gathered_tick_;
    is_batch_of_this_run_ = has_ended_a_tick_;
    batch_since_ = std::exchange(gathering_since_, std::nullopt);
  }
  std::future<Outcome> outcome =
      submit({batch_tick_, has_latest, has_failed_, has_latest ? waiters_.loads : std::vector<Load>()});
  if (has_latest) loads_under_way_ += waiters_.loads.size();
  running_commit_ = {std::exchange(waiters_, {}), has_latest, std::move(outcome)};
}

Result<> ServerStore::finish_commit() {
  RunningCommit running_commit = *std::exchange(running_commit_, std::nullopt);
  FinishedCommit finished{std::move(running_commit.waiters), running_commit.outcome.get()};
  Result<> committed = finished.outcome.committed;
  note_outcome(finished.outcome);
  const bool had_failed = std::exchange(has_failed_, !committed);
  ++(committed ? figures_.commits : figures_.failures);
  figures_.time_committing += finished.outcome.time;
  if (committed) {
    if (had_failed) logger_.info("the store is being written again");
    committed_tick_ = is_batch_of_this_run_ ? batch_tick_ : 0;
    batch_since_.reset();
  } else {
    if (!had_failed && committed.error().code != ErrorCode::PermissionDenied)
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
  const auto& [held, loads] = finished.waiters;
  const bool is_committed = finished.outcome.committed.has_value();
  // The cause is logged, and is not revealed to clients.
  const std::string failure = "the server's store could not be written";
  for (const std::uint64_t route : held) {
    capture::StoreReply release;
    release.set_route(route);
    release.set_releases(true);
    is_committed ? void(apply_store_reply(processor_, release).value())
                 : fail({route}, CommandStatus::InternalError, failure);
  }
  if (is_committed) loads_under_way_ -= loads.size();
  for (std::size_t index = 0; index < loads.size(); ++index)
    is_committed ? handle(loads[index], finished.outcome.found[index])
                 : fail(loads[index], CommandStatus::InternalError, failure);
}

void ServerStore::fail(const Load& order, CommandStatus status, const std::string& text) {
  capture::StoreReply reply;
  reply.set_route(order.route);
  if (order.is_login()) reply.set_login(static_cast<std::uint64_t>(order.tied_to));
  reply.set_status(static_cast<std::uint32_t>(status));
  reply.set_failure(text);
  apply_store_reply(processor_, reply).value();
}

bool ServerStore::is_stale(const std::vector<StoredEntity>& family) const {
  if (family.empty() || processor_.replica().slot_of(family.front().id)) return false;
  return std::ranges::any_of(family, [this](const StoredEntity& member) {
    return departed_.contains(member.id) || processor_.journal().slot_of(member.id);
  });
}

void ServerStore::complete(const Load& order, const std::vector<StoredEntity>& family) {
  if (!processor_.router().is_pending(order.route)) return;
  if (!processor_.peers().contains(order.tied_to))
    return fail(order, CommandStatus::ApplicationError, "the client to tie it to has gone");
  // The first caller to miss a key will probably create the entity, so the others retry in order to find it.
  if (is_stale(family) || (family.empty() && !missed_keys_.insert(order.keys.front()).second)) return load(order);
  if (family.empty() && !order.otherwise) return fail(order, CommandStatus::NotFound, "no entity has that key");

  capture::StoreReply reply;
  reply.set_route(order.route);
  reply.set_tied_to(static_cast<std::uint64_t>(order.tied_to));
  family.empty() ? to_capture(0, *order.otherwise, *reply.add_entities()) : reply.set_entity(family.front().id);
  if (!processor_.replica().slot_of(reply.entity())) {
    for (const StoredEntity& member : family) to_capture(member.id, member.values, *reply.add_entities());
  }
  const std::vector<std::uint64_t> loaded = apply_store_reply(processor_, reply).value();
  for (const std::uint64_t id : loaded) note_loaded(id);
}

void ServerStore::give_up(const Disconnected& why) {
  processor_.disconnect_all(why);
  ServerAccess::acceptor(server_).refuse_new_clients(why);
  server_.stop();
}

}  // namespace mayfly::detail
