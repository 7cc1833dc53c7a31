#include "held_rows.h"

#include <algorithm>
#include <cstring>

#include "blob_change.h"
#include "parse_message.h"
#include "wire_authority.h"

namespace mayfly::detail {
namespace {

/// Splits the first frame off `frames`.
std::string_view take_frame(std::string_view& frames) {
  std::size_t size = 0;
  std::memcpy(&size, frames.data(), sizeof size);
  const std::string_view frame = frames.substr(sizeof size, size);
  frames.remove_prefix(sizeof size + size);
  return frame;
}

}  // namespace

auto HeldRows::find(RowRef row) const -> const Held* {
  const auto found = held_.find(row);
  return found != held_.end() ? &found->second : nullptr;
}

std::uint64_t HeldRows::mask_of(std::uint32_t table, std::span<const std::uint32_t> places) const {
  std::uint64_t mask = 0;
  const RowRef last{table, places.back()};
  for (auto held = held_.lower_bound({table, places.front()}); held != held_.end() && held->first <= last; ++held) {
    const auto place = std::ranges::lower_bound(places, held->first.place);
    if (*place == held->first.place) mask |= std::uint64_t{1} << (place - places.begin());
  }
  return mask;
}

std::uint64_t HeldRows::epoch_of(RowRef row) const {
  const Held* held = find(row);
  return held != nullptr && held->authority != Authority::NotAuthoritative ? held->epoch : 0;
}

void HeldRows::write(RowRef row, const RowChange& change, wire::Write& write) {
  Row& sent = held_.at(row).sent;
  const ComponentType& type = replica_.type(row);

  write.set_entity(replica_.info(row).entity);
  write.set_component(type.id);
  write.set_epoch(replica_.info(row).epoch);

  for (const std::uint32_t column : change.columns) {
    write.add_columns(column);
    write.add_values(sent.columns[column] = change.values.columns[column]);
  }
  for (const std::uint32_t blob : change.blobs) {
    wire::BlobChange& blob_change = *write.add_blob_changes();
    blob_change.set_blob(blob);
    describe_change(type.blobs[blob], sent.blobs[blob], change.values.blobs[blob],
                    correcting_.contains(row) ? BlobBase::Unknown : BlobBase::Expected, blob_change);
    sent.blobs[blob] = change.values.blobs[blob];
  }
}

void HeldRows::remember(const wire::PeerFrame& frame, std::string_view bytes) {
  for (const wire::Release& release : frame.releases()) {
    const std::optional<RowRef> row = replica_.find(release.entity(), release.component());
    if (row && held_.contains(*row)) held_.at(*row).authority = Authority::NotAuthoritative;
  }
  keep(bytes);
}

bool HeldRows::repeat(const wire::PeerFrame& frame, std::string_view bytes) {
  for (const wire::Write& write : frame.writes()) {
    const std::optional<RowRef> row = row_of(write);
    if (!row) return false;
    Row& sent = held_.at(*row).sent;
    for (int index = 0; index < write.columns_size(); ++index) sent.columns[write.columns(index)] = write.values(index);
    for (const wire::BlobChange& change : write.blob_changes()) {
      if (!apply_change(replica_.type(*row).blobs[change.blob()], change, sent.blobs[change.blob()])) return false;
    }
  }
  remember(frame, bytes);
  return true;
}

HeldRows::State HeldRows::state() const {
  State state{held_, correcting_, applied_frame_, {}};
  for (std::string_view frames = in_flight_.view(); !frames.empty();)
    state.frames_in_flight.emplace_back(take_frame(frames));
  return state;
}

bool HeldRows::restore(State state) {
  for (const auto& [row, held] : held_) {
    replica_.info(row).writer = PeerId::Server;
    replica_.info(row).epoch = 0;
  }
  held_ = std::move(state.rows);
  correcting_ = std::move(state.correcting);
  in_flight_ = {};
  sent_frame_ = applied_frame_ = state.applied_frame;
  for (const std::string& frame : state.frames_in_flight) keep(frame);
  return sent_frame_ >= applied_frame_ && std::ranges::all_of(held_, [this](const auto& entry) {
           const auto& [row, held] = entry;
           const ComponentType& type = replica_.type(row);
           replica_.info(row).writer = this_client;
           replica_.info(row).epoch = held.epoch;
           return held.sent.columns.size() == type.columns.size() && held.sent.blobs.size() == type.blobs.size();
         });
}

std::optional<RowRef> HeldRows::row_of(const wire::Write& write) const {
  const std::optional<RowRef> row = replica_.find(write.entity(), write.component());
  const Held* held = row ? find(*row) : nullptr;
  return held != nullptr && held->epoch == write.epoch() && fits(*row, write) ? row : std::nullopt;
}

bool HeldRows::fits(RowRef row, const wire::Write& write) const {
  const ComponentType& type = replica_.type(row);
  return write.columns_size() == write.values_size() &&
         std::ranges::all_of(write.columns(), [&](std::uint32_t column) { return column < type.columns.size(); }) &&
         std::ranges::all_of(write.blob_changes(),
                             [&](const auto& change) { return change.blob() < type.blobs.size(); });
}

void HeldRows::lose(RowRef row) {
  held_.erase(row);
  correcting_.erase(row);
}

void HeldRows::lose_removed_rows(const ChangeSet& changes) {
  if (held_.empty()) return;
  for (const ChangeSet::TableDelta* delta : changes.tables) {
    for (const std::uint32_t place : delta->removed) lose({delta->table, place});
  }
}

void HeldRows::lose_removed_entities(const ChangeSet& changes) {
  if (held_.empty()) return;
  for (const ChangeSet::RemovedEntity& entity : changes.removed_entities) {
    for (const RowRef row : changes.rows_of(entity)) lose(row);
  }
}

bool HeldRows::change_authority(const wire::AuthorityChange& change, ChangeSet& changes) {
  const auto row = replica_.find(change.entity(), change.component());
  if (!row || !is_wire_authority(change.state())) return false;
  const auto authority = static_cast<Authority>(change.state());
  if (held_.contains(*row) == (authority == Authority::Authoritative)) return false;
  RowInfo& info = replica_.info(*row);
  if (authority == Authority::Authoritative) {
    info.writer = this_client;
    info.epoch = held_[*row].epoch = change.epoch();
    held_[*row].sent.assign(replica_.view(*row));
  } else if (authority == Authority::NotAuthoritative) {
    info.writer = PeerId::Server;
    info.epoch = 0;
    lose(*row);
  } else {
    held_.at(*row).authority = authority;
  }
  changes.authority_changes.push_back({*row, authority, info.epoch});
  return true;
}

void HeldRows::keep(std::string_view frame) {
  const std::size_t size = frame.size();
  in_flight_.append({reinterpret_cast<const char*>(&size), sizeof size});
  in_flight_.append(frame);
  ++sent_frame_;
}

bool HeldRows::acknowledge(const wire::Tick& tick, ChangeSet& changes) {
  if (tick.applied_frame() > sent_frame_) return false;

  std::set<std::pair<RowRef, std::uint64_t>> refused;
  for (const wire::Refusal& refusal : tick.refusals()) {
    const auto row = replica_.find(refusal.entity(), refusal.component());
    if (!row || !held_.contains(*row)) continue;
    refused.emplace(*row, refusal.frame());
    correcting_.insert(*row);
  }
  const SentWrites writes = correcting_.empty() ? SentWrites{} : writes_to_correct();

  std::string_view frames = in_flight_.view();
  for (; applied_frame_ < tick.applied_frame(); ++applied_frame_) take_frame(frames);
  in_flight_.consume(in_flight_.size() - frames.size());

  for (const auto& [row, row_writes] : writes) {
    for (const SentWrite& write : row_writes) {
      if (refused.contains({row, write.frame})) distrust(row, write);
    }
    if (!correct(row, row_writes)) return false;
    changes.corrections.push_back({row, held_.at(row).sent.view()});
  }
  return true;
}

HeldRows::SentWrites HeldRows::writes_to_correct() const {
  SentWrites writes;
  for (const RowRef row : correcting_) writes[row];

  std::string_view frames = in_flight_.view();
  wire::PeerFrame frame;
  for (std::uint64_t number = applied_frame_ + 1; number <= sent_frame_; ++number) {
    const std::string_view bytes = take_frame(frames);
    if (!parse_message(bytes, frame)) continue;
    for (const wire::Write& write : frame.writes()) {
      const std::optional<RowRef> row = row_of(write);
      if (row && correcting_.contains(*row)) writes[*row].push_back({number, write});
    }
  }
  return writes;
}

void HeldRows::distrust(RowRef row, const SentWrite& refused) {
  Held& held = held_.at(row);
  const std::size_t column_count = held.sent.columns.size();
  held.distrusted_until.resize(column_count + held.sent.blobs.size());
  const auto distrust_leaf = [&](std::size_t leaf) {
    // Refusing a write that is already distrusted must not distrust later ones.
    if (refused.frame > held.distrusted_until[leaf]) held.distrusted_until[leaf] = sent_frame_;
  };
  for (const std::uint32_t column : refused.write.columns()) distrust_leaf(column);
  for (const wire::BlobChange& change : refused.write.blob_changes()) distrust_leaf(column_count + change.blob());
}

bool HeldRows::correct(RowRef row, const std::vector<SentWrite>& writes) {
  Row& sent = held_.at(row).sent;
  std::vector<std::uint64_t>& distrusted_until = held_.at(row).distrusted_until;
  const std::size_t column_count = sent.columns.size();
  distrusted_until.resize(column_count + sent.blobs.size());

  // In a shared world the server's row may already have a splice that is not acknowledged, so none is repeated.
  std::vector<std::string> blobs_before = std::move(sent.blobs);
  std::set<std::uint32_t> spliced;
  sent = {};
  sent.assign(replica_.view(row));
  for (const auto& [frame, write] : writes) {
    if (frame <= applied_frame_) continue;
    for (int index = 0; index < write.columns_size(); ++index) {
      if (frame > distrusted_until[write.columns(index)]) sent.columns[write.columns(index)] = write.values(index);
    }
    for (const wire::BlobChange& change : write.blob_changes()) {
      if (frame <= distrusted_until[column_count + change.blob()]) continue;
      if (!change.splices().empty()) {
        spliced.insert(change.blob());
      } else if (!apply_change(replica_.type(row).blobs[change.blob()], change, sent.blobs[change.blob()])) {
        return false;
      }
    }
  }
  for (const std::uint32_t blob : spliced) sent.blobs[blob] = std::move(blobs_before[blob]);
  if (std::ranges::all_of(distrusted_until, [this](std::uint64_t frame) { return frame <= applied_frame_; })) {
    correcting_.erase(row);
  }
  return true;
}

}  // namespace mayfly::detail
