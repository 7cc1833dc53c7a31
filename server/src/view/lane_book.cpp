#include "view/lane_book.h"

#include <algorithm>

namespace mayfly::detail {

void LaneBook::seat(RowRef own) {
  land(own);
  fence(own);
}

void LaneBook::fence(RowRef own) { drift_of(own).fence = last_fence_ = tick_; }

std::optional<std::size_t> LaneBook::try_send(RowRef own, RowRef row) {
  Drift& drift = drift_of(own);
  const RowView values = replica_.view(row);
  const std::optional<std::size_t> size = is_open_ && !drift.must_land ? size_in_datagram(values) : std::nullopt;
  if (!size) return std::nullopt;
  drift.is_adrift = drift.has_moved = true;
  if (!std::exchange(drift.is_listed, true)) adrift_.push_back(own);
  pages_[own.table].outgoing.push_back({own.place, 0, values});
  sent_bytes_ += *size;
  return size;
}

bool LaneBook::land(RowRef own) {
  Drift& drift = drift_of(own);
  drift.must_land = false;
  return std::exchange(drift.is_adrift, false);
}

void LaneBook::end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes) {
  if (std::exchange(sent_bytes_, 0) == 0) return;
  DatagramEncoder encoder(tick_, send);
  for (auto& [table, page] : pages_) {
    std::vector<DatagramRow>& rows = page.outgoing;
    for (DatagramRow& row : rows) row.fence = page.drifts[row.place].fence;
    // These have gone on the stream in this very tick.
    std::erase_if(rows, [&drifts = page.drifts, this](const DatagramRow& row) {
      return row.fence == tick_ && !drifts[row.place].is_adrift;
    });
    if (!std::ranges::is_sorted(rows, {}, &DatagramRow::place)) std::ranges::sort(rows, {}, &DatagramRow::place);
    const std::size_t size = send ? encoder.add(replica_.table(table).type().id, rows) : 0;
    if (sizes != nullptr && size != 0) sizes->push_back({table, size});
    rows.clear();
  }
  encoder.finish();
}

LaneBook::Drift& LaneBook::drift_of(RowRef own) {
  std::vector<Drift>& drifts = pages_[own.table].drifts;
  if (own.place >= drifts.size()) drifts.resize(own.place + 1, {first_tick_});
  return drifts[own.place];
}

}  // namespace mayfly::detail
