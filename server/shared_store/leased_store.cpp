#include "leased_store.h"

#include <spdlog/logger.h>

#include <utility>

#include "key_acquirer.h"
#include "room/store_replies.h"
#include "room/tick_processor.h"

namespace mayfly::detail {
namespace {

constexpr Duration load_retry_period = std::chrono::milliseconds{40};
/// Beyond the lease: a logout may wait 5 s for a worker, and an expired host is noticed within a second.
constexpr Duration takeover_margin = std::chrono::seconds{7};

Error lost_lease() {
  return {ErrorCode::PermissionDenied, "another server has taken over the room's entities in the store"};
}

}  // namespace

struct LeasedStore::Attempt {
  /// A login's key that the room has in its own world is empty.
  std::vector<Load> loads;
  bool reserves_ids;
  TimePoint started = std::chrono::steady_clock::now();
  bool is_revoked = false;
  Outcome outcome{};
  std::promise<Outcome> promise{};
};

LeasedStore::LeasedStore(Server& server, std::shared_ptr<StoreQueue> store, RoomStart start)
    : ServerStore(server, store->options()),
      store_(std::move(store)),
      lease_(std::move(start.lease)),
      placement_{.room = start.name, .holder = lease_->epoch()},
      writer_(make_writer({})),
      is_room_marked_(!start.is_new),
      ids_(start.ids),
      type_(std::move(start.type)),
      seeded_keys_(std::move(start.claimed_keys)) {
  for (const std::string& key : seeded_keys_) unneeded_keys_.insert(hash_of(key));
  is_new_ = start.is_new;
  writer_.place_in(placement_, std::move(start.local_entities));
  processor_.journal().take_ids(ids_.first - 1);
  for (StoredEntity& entity : start.stored) {
    writer_.note_loaded(entity);
    restore(entity.id, std::move(entity.values));
  }
  processor_.world_host().create_saved(std::move(start.seeded));
}

auto LeasedStore::submit(Commit commit) -> std::future<Outcome> {
  if (!commit.is_retry) {
    transaction_ = {.number = transaction_.number + 1, .marks_room_used = commit.has_latest && must_mark_room_used()};
    if (commit.has_latest && gathered_tick_ != 0) transaction_.seeded_keys = std::exchange(seeded_keys_, {});
    transaction_.is_extended = commit.has_latest && extension_ && extension_->has_work();
    if (transaction_.is_extended) extension_->begin_transaction();
    if (commit.has_latest && may_release()) {
      transaction_.released_entities = std::exchange(released_entities_, {});
      transaction_.released_keys = std::exchange(released_keys_, {});
    }
  }
  for (Load& order : commit.loads) {
    for (std::string& key : order.keys) {
      if (order.is_login() && processor_.world_host().key_index().find(key))
        unsure_keys_.insert(std::exchange(key, {}));
    }
  }
  const auto attempt = std::make_shared<Attempt>(Attempt{std::move(commit.loads), needs_ids()});
  std::future<Outcome> outcome = attempt->promise.get_future();
  const bool only_loads = !attempt->loads.empty() && batch_.steps.empty() && !attempt->reserves_ids &&
                          !transaction_.is_extended && !transaction_.marks_room_used &&
                          transaction_.seeded_keys.empty() && transaction_.released_entities.empty() &&
                          transaction_.released_keys.empty();
  if (only_loads) {
    acquire(attempt);
    return outcome;
  }
  store_->submit([this, attempt](StoreTables& tables) { write(tables, *attempt); },
                 [this, attempt](const Result<>& committed) {
                   attempt->outcome.committed = committed;
                   committed && !attempt->is_revoked && !attempt->loads.empty() ? acquire(attempt)
                                                                                : finish_attempt(*attempt);
                 });
  return outcome;
}

void LeasedStore::write(StoreTables& tables, Attempt& attempt) {
  LeaseTable leases(tables, store_->registry());
  const std::uint64_t epoch = lease_->epoch();
  const std::optional<std::uint64_t> last_commit = lease_->is_lost() ? std::nullopt : leases.lock(epoch);
  attempt.is_revoked = !last_commit;
  if (!last_commit) return;
  // A commit whose answer was lost may have released entities, which other rooms have changed since.
  if (*last_commit < transaction_.number) {
    if (transaction_.is_extended) extension_->write_before(tables, writer_);
    writer_.write(tables, batch_);
    for (const std::uint64_t entity : transaction_.released_entities)
      leases.release_entity(writer_.stored_id_of(entity), epoch);
    for (const std::uint32_t hash : transaction_.released_keys) leases.release_key(hash, epoch);
    if (transaction_.marks_room_used) tables.note_used_room(placement_.room, type_);
    for (const std::string& key : transaction_.seeded_keys) tables.note_seeded_key(key);
    if (transaction_.is_extended) extension_->write_after(tables, writer_);
    leases.set_last_commit(epoch, transaction_.number);
  }
  if (attempt.reserves_ids) reserved_ids_ = leases.take_ids(id_block_size);
}

// In a transaction of its own, which may fail in a race with another room without failing the batch.
void LeasedStore::acquire(const std::shared_ptr<Attempt>& attempt) {
  const auto work = [this, attempt](StoreTables& tables) {
    attempt->outcome.found.clear();
    attempt->is_revoked = lease_->is_lost() || !LeaseTable(tables, store_->registry()).lock(lease_->epoch());
    if (attempt->is_revoked) return;
    KeyAcquirer acquirer(tables, store_->registry(), processor_.replica().model(), writer_, placement_);
    acquirer.lock_keys(attempt->loads);
    for (const Load& order : attempt->loads) attempt->outcome.found.push_back(acquirer.acquire(order));
  };
  store_->submit(work, [this, attempt](const Result<>& acquired) {
    if (!acquired) {
      const bool may_pass = acquired.error().code == ErrorCode::Unavailable && store_->is_reachable();
      attempt->outcome.found.assign(
          attempt->loads.size(), {{}, may_pass, may_pass ? "" : acquired.error().message, /*may_have_claimed=*/true});
    }
    finish_attempt(*attempt);
  });
}

void LeasedStore::finish_attempt(Attempt& attempt) {
  if (attempt.is_revoked) {
    lease_->lose();
    attempt.outcome.committed = lost_lease();
  }
  attempt.outcome.committed ? batch_.clear() : reserved_ids_.reset();
  attempt.outcome.time = std::chrono::steady_clock::now() - attempt.started;
  // This object may be destroyed as soon as the promise is set.
  const std::shared_ptr<CommitExtension> extension = extension_;
  attempt.promise.set_value(std::move(attempt.outcome));
  if (extension) extension->wake();
}

Result<> LeasedStore::finish_commit() {
  lease_->is_waiting = true;
  Result<> committed = ServerStore::finish_commit();
  lease_->is_waiting = false;
  return committed;
}

void LeasedStore::note_outcome(const Outcome& outcome) {
  if (!outcome.committed) return;
  if (std::exchange(transaction_.is_extended, false)) extension_->committed();
  is_room_marked_ = is_room_marked_ || transaction_.marks_room_used;
  if (reserved_ids_) next_ids_ = std::exchange(reserved_ids_, std::nullopt);
}

bool LeasedStore::needs_ids() const {
  return !is_finishing_ && !next_ids_ && processor_.journal().last_id() + id_block_size / 2 > ids_.last;
}

// A match that stores nothing of its own leaves no row behind.
bool LeasedStore::must_mark_room_used() const {
  if (is_room_marked_) return false;
  if (placement_.room.empty()) return gathered_tick_ != 0 && processor_.journal().last_id() != 0;
  return std::ranges::any_of(batch_.steps,
                             [](const Batch::Step& step) { return step.action == Batch::Action::KeepLoaded; });
}

bool LeasedStore::has_own_work() const {
  const bool has_releases = may_release() && !(released_entities_.empty() && released_keys_.empty());
  const bool has_extension = extension_ && !has_failed_frame_ && extension_->has_work();
  return needs_ids() || has_releases || has_extension ||
         (placement_.room.empty() && !has_failed_frame_ && must_mark_room_used());
}

bool LeasedStore::is_idle() const {
  return ServerStore::is_idle() && waiting_loads_.empty() && !lease_->has_demands() && !lease_->is_lost();
}

void LeasedStore::begin_tick(bool is_last) {
  if (next_ids_) {
    ids_ = *std::exchange(next_ids_, std::nullopt);
    processor_.journal().take_ids(ids_.first - 1 - processor_.journal().last_id());
    if (capture::StoreAnswers* answers = processor_.recorder().store_answers()) answers->set_next_id(ids_.first);
  }
  ServerStore::begin_tick(is_last);
  if (loads_under_way_ == 0) unsure_keys_.clear();
  for (const RoomLease::Demand& demand : lease_->take_demands()) {
    if (demand.yields && processor_.is_in_play(demand.entity, demand.name)) continue;
    capture::StoreReply reply;
    reply.set_gives_up(demand.entity);
    reply.set_wanted_by(demand.name);
    apply_store_reply(processor_, reply).value();
    unneeded_entities_.insert(demand.entity);
  }
  while (!waiting_loads_.empty() && waiting_loads_.begin()->first <= now_)
    load(std::move(waiting_loads_.extract(waiting_loads_.begin()).mapped()));
}

void LeasedStore::handle(const Load& order, FoundKeys& found) {
  for (const std::string& key : order.keys) {
    if (found.may_have_claimed) unneeded_keys_.insert(hash_of(key));
  }
  if (!found.error.empty()) {
    logger_.error("a key was not loaded: {}", found.error);
    return fail(order, CommandStatus::InternalError, "the server's store could not be read");
  }
  if (found.is_busy) return wait_for_holder(order);

  KeyIndex& index = processor_.world_host().key_index();
  index.update();
  bool must_retry = false;
  for (std::size_t each = 0; each < order.keys.size(); ++each) {
    const std::string& key = order.keys[each];
    std::vector<StoredEntity>& family = found.families[each];
    if (family.empty()) released_keys_.erase(*unneeded_keys_.insert(hash_of(key)).first);
    for (const StoredEntity& member : family) released_entities_.erase(*unneeded_entities_.insert(member.id).first);
    if (const std::optional<std::uint64_t> own = index.find(key); own && (order.is_login() || family.empty())) {
      family = {{*own}};
    } else {
      must_retry = must_retry || unsure_keys_.contains(key) || is_stale(family) ||
                   std::ranges::any_of(
                       family, [this](const StoredEntity& member) { return owner_of(member.id).value_or(0) != 0; });
    }
  }
  if (must_retry) return load(order);
  if (!order.is_login()) return complete(order, found.families.front());
  for (std::size_t each = 0; each < order.keys.size(); ++each)
    acquired_[order.keys[each]] = std::move(found.families[each]);
  capture::StoreReply reply;
  reply.set_login(static_cast<std::uint64_t>(order.tied_to));
  apply_store_reply(processor_, reply).value();
}

void LeasedStore::wait_for_holder(Load order) {
  if (order.is_login() ? !processor_.peers().contains(order.tied_to) : !processor_.router().is_pending(order.route))
    return;
  order.give_up_at = order.give_up_at.value_or(now_ + store_->options().lease + takeover_margin);
  if (now_ >= *order.give_up_at)
    return fail(order, CommandStatus::InternalError, "another room has not given up the entity");
  waiting_loads_.emplace(now_ + load_retry_period, std::move(order));
}

auto LeasedStore::look_up(const std::string& key) -> Result<std::optional<Saved>> {
  return to_saved(acquired_.at(key));
}

void LeasedStore::note_departure(const std::string& key) {
  has_keyed_departure_ = true;
  acquired_.erase(key);
  if (loads_under_way_ != 0) unsure_keys_.insert(key);
}

void LeasedStore::note_gathered(const std::set<std::uint64_t>& departed) {
  if (processor_.journal().last_id() > ids_.last && !lease_->is_lost()) {
    logger_.error("the room has used up its ids before the store could give it more");
    lease_->end();
  }
  stop_if_lost();
  acquired_.clear();
  if (extension_) extension_->after_gathering();
  if (extension_ && extension_->has_work()) next_commit_ = now_;
  if (std::exchange(has_keyed_departure_, false)) unneeded_entities_.insert(departed.begin(), departed.end());
  // Another room may be waiting for these.
  if (!unneeded_entities_.empty() || !unneeded_keys_.empty()) next_commit_ = now_;
  for (const std::uint64_t entity : std::exchange(unneeded_entities_, {})) {
    if (owner_of(entity) != 0) released_entities_.insert(entity);
  }
  released_keys_.merge(std::exchange(unneeded_keys_, {}));
}

void LeasedStore::adopt(std::uint32_t slot) {
  tracker().adopt(slot);
  released_entities_.erase(processor_.replica().record(slot).id);
}

std::optional<ServerId> LeasedStore::owner_of(std::uint64_t entity) const {
  const Replica& replica = processor_.replica();
  const std::optional<std::uint32_t> slot = replica.slot_of(entity);
  return slot ? std::optional(replica.record(*slot).owner) : std::nullopt;
}

void LeasedStore::poll(TimePoint now) {
  ServerStore::poll(now);
  stop_if_lost();
}

void LeasedStore::stop_if_lost() {
  if (!lease_->is_lost() || is_closed_ || std::exchange(has_stopped_, true)) return;
  logger_.error("closing, since the lease on its entities has ended");
  if (extension_) extension_->lease_lost();
  give_up({DisconnectReason::RoomFailed, lost_lease().message});
}

void LeasedStore::close() { lease_->end({processor_.journal().last_id() + 1, ids_.last}); }

}  // namespace mayfly::detail
