#include "datagram_row_state.h"

#include <algorithm>

namespace mayfly::detail {

void DatagramRowState::add_row(RowRef own) {
  confirm(own);
  fence(own);
}

void DatagramRowState::fence(RowRef own) { state_of(own).fence = last_fence_ = tick_; }

std::optional<std::size_t> DatagramRowState::try_send(RowRef own, RowRef row) {
  RowState& state = state_of(own);
  const RowView values = replica_.view(row);
  const std::optional<std::size_t> size = is_open_ && !state.must_confirm ? size_in_datagram(values) : std::nullopt;
  if (!size) return std::nullopt;
  state.is_unconfirmed = state.has_moved = true;
  if (!std::exchange(state.is_listed, true)) unconfirmed_.push_back(own);
  tables_[own.table].outgoing.push_back({own.place, 0, values});
  sent_bytes_ += *size;
  return size;
}

bool DatagramRowState::confirm(RowRef own) {
  RowState& state = state_of(own);
  state.must_confirm = false;
  return std::exchange(state.is_unconfirmed, false);
}

void DatagramRowState::end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes) {
  if (std::exchange(sent_bytes_, 0) == 0) return;
  DatagramEncoder encoder(tick_, send);
  for (auto& [table, table_state] : tables_) {
    std::vector<DatagramRow>& rows = table_state.outgoing;
    for (DatagramRow& row : rows) row.fence = table_state.states[row.place].fence;
    // Skip the rows that were confirmed on the stream later in this tick.
    std::erase_if(rows, [&states = table_state.states, this](const DatagramRow& row) {
      return row.fence == tick_ && !states[row.place].is_unconfirmed;
    });
    if (!std::ranges::is_sorted(rows, {}, &DatagramRow::place)) std::ranges::sort(rows, {}, &DatagramRow::place);
    const std::size_t size = send ? encoder.add(replica_.table(table).type().id, rows) : 0;
    if (sizes != nullptr && size != 0) sizes->push_back({table, size});
    rows.clear();
  }
  encoder.finish();
}

DatagramRowState::RowState& DatagramRowState::state_of(RowRef own) {
  std::vector<RowState>& states = tables_[own.table].states;
  if (own.place >= states.size()) states.resize(own.place + 1, {first_tick_});
  return states[own.place];
}

}  // namespace mayfly::detail
