#include "held_rows.h"

#include <algorithm>
#include <cstring>

#include "replica/blob_change.h"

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

void HeldRows::gain(RowRef row) { held_[row].sent.assign(replica_.view(row)); }

void HeldRows::lose(RowRef row) {
  held_.erase(row);
  correcting_.erase(row);
}

Result<> HeldRows::write(RowRef row, std::uint32_t group, wire::PeerFrame& frame) {
  Row& sent = held_.at(row).sent;
  Result<> compared = projection_.compare(row, sent.view(), change_);
  if (change_.leaves().empty()) return compared;

  const ComponentType& type = replica_.type(row);
  wire::Write& write = *frame.add_writes();
  write.set_entity(replica_.info(row).entity);
  write.set_component(type.id);
  write.set_epoch(replica_.info(row).epoch);
  write.set_group(group);
  for (const std::uint32_t column : change_.columns) {
    write.add_columns(column);
    write.add_values(sent.columns[column] = change_.values.columns[column]);
  }
  for (const std::uint32_t blob : change_.blobs) {
    wire::BlobChange& change = *write.add_blob_changes();
    change.set_blob(blob);
    describe_change(type.blobs[blob], sent.blobs[blob], change_.values.blobs[blob], change);
    sent.blobs[blob] = change_.values.blobs[blob];
  }
  return compared;
}

void HeldRows::remember(std::string_view frame) {
  const std::size_t size = frame.size();
  in_flight_.append({reinterpret_cast<const char*>(&size), sizeof size});
  in_flight_.append(frame);
  ++sent_frame_;
}

bool HeldRows::settle(const wire::Tick& tick) {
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
    if (!frame.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) continue;
    for (const wire::Write& write : frame.writes()) {
      const auto row = replica_.find(write.entity(), write.component());
      if (row && correcting_.contains(*row) && replica_.info(*row).epoch == write.epoch()) {
        writes[*row].push_back({number, write});
      }
    }
  }
  return writes;
}

void HeldRows::distrust(RowRef row, const SentWrite& refused) {
  Held& held = held_.at(row);
  const std::size_t column_count = held.sent.columns.size();
  held.distrusted_until.resize(column_count + held.sent.blobs.size());
  const auto distrust_leaf = [&](std::size_t leaf) {
    // The refusal of a write that was distrusted already says nothing new.
    if (refused.frame > held.distrusted_until[leaf]) held.distrusted_until[leaf] = sent_frame_;
  };
  for (const std::uint32_t column : refused.write.columns()) distrust_leaf(column);
  for (const wire::BlobChange& change : refused.write.blob_changes()) distrust_leaf(column_count + change.blob());
}

bool HeldRows::correct(RowRef row, const std::vector<SentWrite>& writes) {
  auto& [sent, distrusted_until] = held_.at(row);
  const std::size_t column_count = sent.columns.size();
  distrusted_until.resize(column_count + sent.blobs.size());

  sent.assign(replica_.view(row));
  for (const auto& [frame, write] : writes) {
    if (frame <= applied_frame_) continue;
    for (int index = 0; index < write.columns_size(); ++index) {
      if (frame > distrusted_until[write.columns(index)]) sent.columns[write.columns(index)] = write.values(index);
    }
    for (const wire::BlobChange& change : write.blob_changes()) {
      if (frame <= distrusted_until[column_count + change.blob()]) continue;
      if (!apply_change(replica_.type(row).blobs[change.blob()], change, sent.blobs[change.blob()])) return false;
    }
  }
  if (std::ranges::all_of(distrusted_until, [this](std::uint64_t frame) { return frame <= applied_frame_; })) {
    correcting_.erase(row);
  }
  return projection_.converge(row, sent.view());
}

}  // namespace mayfly::detail
