#include "datagram_row_state.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

DatagramRowState::TableState& DatagramRowState::table(std::uint32_t index, std::size_t row_count) {
  TableState& table = tables_[index];
  if (row_count > table.states.size()) table.states.resize(row_count, {static_cast<std::uint32_t>(first_tick_)});
  return table;
}

void DatagramRowState::add_row(RowRef own) {
  confirm(own);
  fence(own);
}

void DatagramRowState::fence(RowRef own) {
  state_of(own).fence = static_cast<std::uint32_t>(last_fence_ = context_.tick);
}

bool DatagramRowState::accepts(RowRef own, RowRef row) {
  return status_ != LaneStatus::Closed && !state_of(own).must_confirm &&
         size_in_datagram(context_.journal.replica().view(row));
}

std::optional<std::size_t> DatagramRowState::try_send(RowRef own, RowRef row) {
  if (status_ == LaneStatus::Congested || !accepts(own, row)) return std::nullopt;
  tables_[own.table].queue(own.place, row.place, outbox_->tables[own.table].whole);
  const std::size_t size = size_in_datagram(context_.journal.replica().view(row)).value();
  whole_bytes_ += size;
  return size;
}

bool DatagramRowState::is_unconfirmed(RowRef own) const {
  const auto found = tables_.find(own.table);
  return found != tables_.end() && own.place < found->second.states.size() &&
         found->second.states[own.place].is_unconfirmed;
}

bool DatagramRowState::confirm(RowRef own) {
  TableState& rows = table(own.table, own.place + 1);
  if (own.place < rows.is_recorded.size()) rows.is_recorded[own.place] = false;
  rows.states[own.place].must_confirm = false;
  return std::exchange(rows.states[own.place].is_unconfirmed, false);
}

std::vector<RowRef> DatagramRowState::take_newly_unconfirmed() {
  std::vector<RowRef> rows;
  for (auto& [index, table] : tables_) {
    table.is_recorded.resize(table.states.size());
    for (const std::uint32_t place : table.unconfirmed) {
      if (!table.states[place].is_unconfirmed || table.is_recorded[place]) continue;
      table.is_recorded[place] = true;
      rows.push_back({index, place});
    }
  }
  return rows;
}

bool DatagramRowState::has_unconfirmed_rows() const {
  return std::ranges::any_of(tables_, [](const auto& entry) { return !entry.second.unconfirmed.empty(); });
}

bool DatagramRowState::end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes) {
  bool needs_tick = last_fence_ == context_.tick;
  outbox_->encoder.begin(context_.tick, context_.ticks_per_second, send);
  for (auto& [table, rows] : outbox_->tables) {
    const std::size_t size = send_rows(table, rows.changed, /*are_whole=*/status_ == LaneStatus::NeedsWholeRows) +
                             send_rows(table, rows.whole, /*are_whole=*/true);
    needs_tick = needs_tick || size != 0;
    if (sizes != nullptr && size != 0) sizes->push_back({table, size});
  }
  outbox_->encoder.finish();
  return needs_tick;
}

std::size_t DatagramRowState::send_rows(std::uint32_t table, std::vector<DatagramRow>& rows, bool are_whole) {
  if (rows.empty()) return 0;
  const RowState* const states = tables_[table].states.data();
  const auto tick = static_cast<std::uint32_t>(context_.tick);
  auto kept = rows.begin();
  for (const DatagramRow row : rows) {
    *kept = {row.place, row.server_place, tick - states[row.place].fence};
    // Skip the rows that were confirmed on the stream later in this tick.
    kept += states[row.place].is_unconfirmed ? 1 : 0;
  }
  rows.erase(kept, rows.end());
  if (!std::ranges::is_sorted(rows, {}, &DatagramRow::place)) std::ranges::sort(rows, {}, &DatagramRow::place);
  const std::size_t size = outbox_->encoder.add(context_.journal.replica().table(table), rows,
                                                are_whole ? nullptr : &context_.movement->table(table));
  rows.clear();
  return size;
}

}  // namespace mayfly::detail
