#include "authorities.h"

namespace mayfly::detail {

bool Authorities::holds(PeerId peer, RowRef row, std::uint64_t epoch) const {
  const RowInfo& info = replica_.info(row);
  return info.writer == peer && info.epoch == epoch;
}

void Authorities::hand_over(RowRef row, PeerId next, TimePoint now) {
  if (const auto under_way = handovers_.find(row); under_way != handovers_.end()) {
    under_way->second.next = next;
    return;
  }
  const PeerId writer = replica_.info(row).writer;
  if (writer == next) return;
  handovers_[row] = {next, now + handover_timeout_};
  deadlines_.emplace(now + handover_timeout_, row);
  tell(writer, row, Authority::LossImminent);
}

void Authorities::transfer(RowRef row, PeerId next) {
  if (!roster_.contains(next)) next = PeerId::Server;
  forget_row(row);
  if (next != PeerId::Server) held_by_clients_.emplace(next, row);

  RowInfo& info = replica_.info(row);
  const PeerId previous = std::exchange(info.writer, next);
  info.epoch = ++last_epoch_;
  tell(previous, row, Authority::NotAuthoritative);
  tell(next, row, Authority::Authoritative);
  on_transfer_(row);
}

void Authorities::release(PeerId peer, const wire::Release& release) {
  const auto row = replica_.find(release.entity(), release.component());
  if (row && holds(peer, *row, release.epoch()) && handing_over(*row)) transfer(*row, handovers_.at(*row).next);
}

void Authorities::expire(TimePoint now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const RowRef row = deadlines_.begin()->second;
    transfer(row, handovers_.at(row).next);
  }
}

void Authorities::forget_row(RowRef row) {
  held_by_clients_.erase({replica_.info(row).writer, row});
  if (const auto handover = handovers_.extract(row)) deadlines_.erase({handover.mapped().deadline, row});
}

void Authorities::forget_peer(PeerId peer) {
  const auto first_held = [&] { return held_by_clients_.lower_bound({peer, {}}); };
  for (auto held = first_held(); held != held_by_clients_.end() && held->first == peer; held = first_held()) {
    const RowRef row = held->second;
    transfer(row, handing_over(row) ? handovers_.at(row).next : PeerId::Server);
  }
}

void Authorities::tell(PeerId peer, RowRef row, Authority authority) const {
  if (const auto member = roster_.find(peer); member != roster_.end()) member->second->tell_authority(row, authority);
}

}  // namespace mayfly::detail
