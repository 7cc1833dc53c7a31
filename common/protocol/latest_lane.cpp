#include "latest_lane.h"

#include <algorithm>
#include <span>
#include <utility>

#include "tick_decoder.h"

namespace mayfly::detail {

LatestLane::LatestLane(ChangeSetBuilder& builder, const HeldRows& held_rows)
    : builder_(builder), replica_(builder.replica()), held_rows_(held_rows) {
  if (std::ranges::any_of(replica_.model().components(), &ComponentType::is_latest))
    ticks_.resize(replica_.tables().size());
}

bool LatestLane::remove_overtaken(wire::Tick& tick) {
  if (tick.number() >= newest_datagram_) return false;
  bool has_removed = false;
  for (wire::ComponentChanges& changes : *tick.mutable_components()) {
    const ComponentType* type = lane_type_of(changes);
    if (type == nullptr) continue;
    for (wire::Rows& rows : *changes.mutable_refreshed())
      has_removed = remove_overtaken(*type, tick.number(), rows) || has_removed;
  }
  return has_removed;
}

bool LatestLane::remove_overtaken(const ComponentType& type, std::uint64_t tick, wire::Rows& rows) {
  // The decoder will reject malformed rows.
  if (!are_whole(type, rows, /*are_new=*/false)) return false;
  wire::Rows kept;
  std::string_view blobs = rows.blobs();
  std::uint64_t place = 0;
  std::uint64_t last_kept = 0;
  for (int index = 0; index < rows.places_size(); ++index) {
    const auto part_of = [index](const auto& numbers, std::size_t width) {
      return std::span(numbers.data(), numbers.size())
          .subspan(numbers.empty() ? 0 : index * width, numbers.empty() ? 0 : width);
    };
    std::size_t blob_bytes = 0;
    for (const std::uint32_t size : part_of(rows.blob_sizes(), type.blobs.size())) blob_bytes += std::max(size, 1U) - 1;
    if (blob_bytes > blobs.size()) return false;
    const std::string_view own_blobs = std::exchange(blobs, blobs.substr(blob_bytes)).substr(0, blob_bytes);
    place += static_cast<std::uint64_t>(rows.places(index));
    if (place < Table::max_places && tick_of({type.index, static_cast<std::uint32_t>(place)}) > tick) continue;

    const auto copy = [&](const auto& from, auto* to, std::size_t width) {
      for (const auto number : part_of(from, width)) to->Add(number);
    };
    kept.add_places(static_cast<std::int64_t>(place - std::exchange(last_kept, place)));
    copy(rows.columns(), kept.mutable_columns(), type.columns.size());
    copy(rows.steps(), kept.mutable_steps(), type.columns.size());
    copy(rows.blob_sizes(), kept.mutable_blob_sizes(), type.blobs.size());
    kept.mutable_blobs()->append(own_blobs);
  }
  if (kept.places_size() == rows.places_size()) return false;
  rows = std::move(kept);
  return true;
}

void LatestLane::note(const wire::Tick& tick) {
  if (ticks_.empty()) return;
  if (tick.from_datagram()) newest_datagram_ = std::max(newest_datagram_, tick.number());
  for (const wire::ComponentChanges& changes : tick.components()) {
    const ComponentType* type = lane_type_of(changes);
    if (type == nullptr) continue;
    std::vector<std::uint64_t>& ticks = ticks_[type->index];
    ticks.resize(replica_.table(type->index).place_count());
    for (const auto* list : {&changes.refreshed(), &changes.added()}) {
      for (const wire::Rows& rows : *list) {
        std::uint64_t place = 0;
        for (const std::int64_t difference : rows.places()) {
          place += static_cast<std::uint64_t>(difference);
          ticks.at(place) = std::max(ticks.at(place), tick.number());
        }
      }
    }
  }
  // A client that gets no datagrams has every update in a block, and no use for this.
  if (newest_datagram_ != 0) note_blocks(tick.number());
}

void LatestLane::note_blocks(std::uint64_t tick) {
  for (const ChangeSet::TableDelta* delta : builder_.changes().tables) {
    std::vector<std::uint64_t>& ticks = ticks_[delta->table];
    for (std::size_t batch = 0; !ticks.empty() && batch < delta->updated.batch_count(); ++batch) {
      for (const std::uint32_t place : delta->updated.batch(batch).places) ticks[place] = std::max(ticks[place], tick);
    }
  }
}

bool LatestLane::decode(std::string_view datagram, std::uint64_t stream_tick) {
  taken_.clear();
  newest_datagram_ = std::max(newest_datagram_, builder_.changes().tick);
  const bool is_valid =
      decoder_.decode(datagram, replica_.model(), [this, stream_tick](const DatagramDecoder::Row& received) {
        if (received.fence <= stream_tick) take(received);
      });
  flush();
  return is_valid;
}

void LatestLane::take(const DatagramDecoder::Row& received) {
  const RowRef row = received.row;
  const std::uint64_t tick = builder_.changes().tick;
  Table& table = replica_.table(row.table);
  if (!table.occupied(row.place) || tick_of(row) >= tick) return;
  if (tick_of(row) < received.oldest_base) {
    needs_whole_rows_ = true;
    return;
  }
  if (!taken_.empty() && taken_.back().table != row.table) flush();
  taken_.push_back(row);
  // note() has made room for every row that is occupied.
  ticks_[row.table][row.place] = tick;

  overwriter_.overwrite(table, row.place, decoder_.columns_of(received, table.columns(row.place)),
                        held_rows_.holds(row), builder_.updates(row.table));
  const std::span<const std::string> blobs = decoder_.blobs_of(received);
  for (std::uint32_t blob = 0; blob < blobs.size(); ++blob) overwriter_.overwrite_blob(table, blob, blobs[blob]);
  std::ranges::fill(table.steps(row.place), 0);
}

void LatestLane::flush() {
  if (!taken_.empty()) overwriter_.flush(replica_.table(taken_.back().table), builder_.updates(taken_.back().table));
}

const ComponentType* LatestLane::lane_type_of(const wire::ComponentChanges& changes) const {
  const ComponentType* type = replica_.model().find_component(changes.component());
  return type != nullptr && type->is_latest ? type : nullptr;
}

std::uint64_t LatestLane::tick_of(RowRef row) const {
  const std::vector<std::uint64_t>& ticks = ticks_[row.table];
  return row.place < ticks.size() ? ticks[row.place] : 0;
}

}  // namespace mayfly::detail
