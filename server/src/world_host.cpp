#include "world_host.h"

#include <spdlog/logger.h>

namespace mayfly::detail {

WorldHost::WorldHost(World& world, Journal& journal, const Roster& roster, Authorities& authorities, Router& router,
                     EventLog& events, spdlog::logger& logger)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      journal_(journal),
      roster_(roster),
      authorities_(authorities),
      router_(router),
      events_(events),
      logger_(logger) {}

void WorldHost::delete_entity(std::uint64_t entity) {
  const std::vector<RowRef>& rows = journal_.replica().entities().at(entity);
  for (const RowRef row : rows) drop(row);
  replicator_.projection().remove_entity(entity, rows, RemovalReason::Deleted);
  journal_.delete_entity(entity);
  untie(entity);
}

void WorldHost::remove_row(RowRef row) {
  drop(row);
  replicator_.projection().remove_row(row);
  journal_.remove_row(row);
}

void WorldHost::assign_authority(RowRef row, Entity connection) { assignments_[row] = peer_of(connection); }

Entity WorldHost::holder_of(RowRef row) { return roster_.at(journal_.replica().info(row).writer)->connection(); }

void WorldHost::tie(std::uint64_t entity, Entity connection) {
  const PeerId peer = peer_of(connection);
  untie(entity);
  if (connection == world_.connection()) return;
  // What is tied to a client that has gone is filed under the server and deleted at the flush, which lets the caller
  // finish setting it up.
  ties_[entity] = peer;
  ties_by_peer_.emplace(peer, entity);
}

void WorldHost::client_left(const Member& client) {
  peers_.erase(client.connection());
  delete_tied_entities(client.id());
}

void WorldHost::flush(TimePoint now) {
  Member& self = *roster_.at(PeerId::Server);
  delete_tied_entities(PeerId::Server);
  replicator_.collect([this](RowRef row, std::uint32_t /*group*/) { store(row); });

  wire::PeerFrame& frame = replicator_.outbox().frame;
  for (const wire::Emission& emission : frame.emissions()) events_.add(PeerId::Server, emission);
  for (const wire::Response& answer : frame.answers()) {
    router_.answer(PeerId::Server, answer.id(), static_cast<CommandStatus>(answer.status()), answer.payload());
  }
  // After the answers, so that a handler can answer and destroy its entity in one frame.
  for (const RowRef row : dropped_rows_) router_.forget_row(row);
  dropped_rows_.clear();
  // Before the requests, so that one sent together with an assignment goes to the new holder.
  apply_assignments(now);
  for (const wire::Release& release : frame.releases()) authorities_.release(PeerId::Server, release);
  for (const wire::Request& request : frame.requests()) router_.submit(self, request, now);
  frame.Clear();
}

PeerId WorldHost::peer_of(Entity connection) const {
  if (const auto found = peers_.find(connection); found != peers_.end()) return found->second;
  if (!connection || (world_.alive(connection) && connection != world_.connection())) {
    misuse({"that is not a connection entity: use one that has mayfly::Connection, or World::connection()"});
  }
  return PeerId::Server;
}

void WorldHost::store(RowRef row) {
  if (const Result<> compared = replicator_.projection().compare(row, journal_.replica().view(row), change_);
      !compared) {
    logger_.error("part of {} was not sent: {}", journal_.replica().type(row).name, compared.error().message);
  }
  journal_.write(row, change_);
}

void WorldHost::drop(RowRef row) {
  // Clients are sent its last value.
  if (journal_.replica().info(row).writer == PeerId::Server) store(row);
  authorities_.forget_row(row);
  assignments_.erase(row);
  dropped_rows_.push_back(row);
}

void WorldHost::untie(std::uint64_t entity) {
  if (const auto tie = ties_.extract(entity)) ties_by_peer_.erase({tie.mapped(), entity});
}

void WorldHost::delete_tied_entities(PeerId peer) {
  const auto first_tie = [&] { return ties_by_peer_.lower_bound({peer, 0}); };
  for (auto tie = first_tie(); tie != ties_by_peer_.end() && tie->first == peer; tie = first_tie()) {
    delete_entity(tie->second);
  }
}

void WorldHost::apply_assignments(TimePoint now) {
  for (const auto& [row, next] : assignments_) {
    const bool is_fresh =
        journal_.replica().info(row).writer == PeerId::Server && !replicator_.projection().state_of(row)->announced;
    if (is_fresh && next != PeerId::Server) {
      // No system has been told that it holds this row, so none needs a warning.
      authorities_.transfer(row, next);
    } else {
      authorities_.hand_over(row, next, now);
    }
  }
  assignments_.clear();
}

}  // namespace mayfly::detail
