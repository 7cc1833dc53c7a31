#include "authority_table.h"

namespace mayfly::detail {

bool AuthorityTable::holds(PeerId peer, RowRef row, std::uint64_t epoch) const {
  const RowInfo& info = replica_.info(row);
  return info.writer == peer && info.epoch == epoch;
}

PeerId AuthorityTable::next_writer_of(RowRef row) const {
  const auto handover = handovers_.find(row);
  return handover != handovers_.end() ? handover->second.next : replica_.info(row).writer;
}

std::vector<RowRef> AuthorityTable::rows_of(PeerId client) const {
  std::vector<RowRef> rows;
  for (auto held = held_by_clients_.lower_bound({client, {}}); held != held_by_clients_.end() && held->first == client;
       ++held) {
    rows.push_back(held->second);
  }
  return rows;
}

std::vector<RowRef> AuthorityTable::rows_handed_to(PeerId client) const {
  std::vector<RowRef> rows;
  for (const auto& [row, handover] : handovers_) {
    if (handover.next == client) rows.push_back(row);
  }
  return rows;
}

void AuthorityTable::assign(RowRef row, PeerId next, TimePoint now) {
  if (is_server(next)) next = server_for(row);
  if (const auto under_way = handovers_.find(row); under_way != handovers_.end()) {
    under_way->second.next = next;
    return;
  }
  const PeerId writer = replica_.info(row).writer;
  if (writer == next) return;
  if (is_other_server(writer) || (writer == PeerId::Server && !hooks_.is_announced(row))) {
    transfer(row, next);
    return;
  }
  handovers_[row] = {next, now + handover_timeout_};
  deadlines_.emplace(now + handover_timeout_, row);
  notify(writer, row, Authority::LossImminent);
}

void AuthorityTable::transfer(RowRef row, PeerId next) {
  if (is_server(next) || !peer_table_.contains(next) || !peer_table_.at(next)->available()) next = server_for(row);
  forget_row(row);
  if (!is_server(next)) held_by_clients_.emplace(next, row);

  RowInfo& info = replica_.info(row);
  const PeerId previous = std::exchange(info.writer, next);
  info.epoch = ++last_epoch_;
  journal_.touch(info.slot);
  notify(previous, row, Authority::NotAuthoritative);
  notify(next, row, Authority::Authoritative);
  hooks_.on_transfer(row);
}

void AuthorityTable::release(PeerId peer, const wire::Release& release) {
  const auto row = replica_.find(release.entity(), release.component());
  if (row && holds(peer, *row, release.epoch()) && handing_over(*row)) transfer(*row, handovers_.at(*row).next);
}

void AuthorityTable::expire(TimePoint now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const RowRef row = deadlines_.begin()->second;
    transfer(row, handovers_.at(row).next);
  }
}

void AuthorityTable::forget_row(RowRef row) {
  mirrored_handovers_.erase(row);
  held_by_clients_.erase({replica_.info(row).writer, row});
  if (const auto handover = handovers_.extract(row)) deadlines_.erase({handover.mapped().deadline, row});
}

void AuthorityTable::revoke_all(PeerId client) {
  for (const RowRef row : rows_of(client)) transfer(row, next_writer_of(row));
}

void AuthorityTable::leave_for(std::uint32_t slot, PeerId server, TimePoint now) {
  leaving_[slot] = server;
  for (const RowRef row : replica_.record(slot).rows) {
    if (next_writer_of(row) == PeerId::Server) assign(row, server, now);
  }
}

void AuthorityTable::mirror(RowRef row, PeerId writer, std::uint64_t epoch, bool is_loss_imminent) {
  RowInfo& info = replica_.info(row);
  const PeerId previous = info.writer;
  if (previous != writer || (!is_server(writer) && info.epoch != epoch)) {
    forget_row(row);
    if (!is_server(writer)) held_by_clients_.emplace(writer, row);
    info.writer = writer;
    info.epoch = epoch;
    journal_.touch(info.slot);
    notify(previous, row, Authority::NotAuthoritative);
    notify(writer, row, Authority::Authoritative);
  }
  if (is_loss_imminent && !is_server(writer) && mirrored_handovers_.insert(row).second)
    notify(writer, row, Authority::LossImminent);
}

PeerId AuthorityTable::server_for(RowRef row) const {
  const std::uint32_t slot = replica_.info(row).slot;
  if (const ServerId owner = replica_.record(slot).owner; owner != 0) return peer_of_server(owner);
  const auto leaving = leaving_.find(slot);
  return leaving != leaving_.end() ? leaving->second : PeerId::Server;
}

void AuthorityTable::notify(PeerId peer, RowRef row, Authority authority) const {
  hooks_.on_notify(peer, row, authority);
  if (const auto member = peer_table_.find(peer); member != peer_table_.end())
    member->second->notify_authority(row, authority);
}

}  // namespace mayfly::detail
