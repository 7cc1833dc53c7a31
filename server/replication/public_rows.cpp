#include "public_rows.h"

namespace mayfly::detail {

void PublicTable::part_from_server_places(const Table& table, const TableJournal& journal) {
  has_server_places_ = false;
  entries_.assign(table.place_count(), {});
  places_ = {};
  place_count_ = lasting_count_ = 0;
  for (std::uint32_t place = 0; place < table.place_count(); ++place) {
    if (!table.occupied(place) || journal.has(place, TableJournal::Added)) continue;
    for (; place_count_ < place; ++place_count_) places_.give_back(place_count_);
    entries_[place].place = place_count_++;
    ++lasting_count_;
  }
}

void PublicRows::update(bool may_hide) {
  for (const std::uint32_t index : journal_.changed_tables()) {
    if (!tables_[index].has_server_places_) continue;
    const auto added = static_cast<std::uint32_t>(journal_.table(index).added.size());
    tables_[index].lasting_count_ = journal_.replica().table(index).row_count() - added;
  }
  if (!may_hide && have_server_places()) return;

  const auto each_touched_row = [this](auto visit) {
    for (const std::uint32_t slot : journal_.touched()) {
      journal_.each_row(
          slot, [&](RowRef row) { visit(row, access_control_.is_public(slot, journal_.replica().type(row).id)); });
    }
  };
  each_touched_row([this](RowRef row, bool is_public) {
    if (is_public || !tables_[row.table].has_server_places_) return;
    tables_[row.table].part_from_server_places(journal_.replica().table(row.table), journal_.table(row.table));
    ++parted_count_;
  });
  each_touched_row([this](RowRef row, bool is_public) { update(row, is_public); });
}

void PublicRows::update(RowRef row, bool is_public) {
  PublicTable& table = tables_[row.table];
  if (table.has_server_places_) return;
  if (row.place >= table.entries_.size()) table.entries_.resize(row.place + 1);
  PublicTable::Entry& entry = table.entries_[row.place];
  touched_.push_back(row);
  if (is_public && entry.place == PublicTable::none) {
    entry = {.place = table.places_.take(table.place_count_), .is_new = true};
    table.place_count_ = std::max(table.place_count_, entry.place + 1);
  } else if (!is_public && entry.place != PublicTable::none) {
    entry.is_hidden = true;
    --table.lasting_count_;
  }
}

std::string_view PublicRows::chain(std::uint32_t index, TickEncoder& encoder) const {
  const PublicTable& table = tables_[index];
  table.encoding_.run([&] {
    // The encoder's own chain for this table is empty, and is borrowed.
    BulkVector<BlockRow>& chain = encoder.chain(index);
    const std::span<const WrittenRow> rows = changes_.table(index).rows();
    for (std::uint32_t change = 0; change < rows.size(); ++change) {
      const std::uint32_t place = rows[change].place;
      if (table.contains(place) && (table.has_server_places_ || !table.entries_[place].is_new))
        chain.push_back({table.find(place), change});
    }
    table.chain_.clear();
    if (!chain.empty()) encoder.write_chain(index, chain, table.chain_);
    chain.clear();
  });
  return table.chain_.view();
}

void PublicRows::end_tick() {
  for (const std::uint32_t index : journal_.changed_tables()) tables_[index].encoding_.reset();
  for (const RowRef row : touched_) {
    PublicTable& table = tables_[row.table];
    PublicTable::Entry& entry = table.entries_[row.place];
    if (std::exchange(entry.is_new, false)) ++table.lasting_count_;
    if (entry.place == PublicTable::none || (!entry.is_hidden && journal_.is_there(row))) continue;
    if (!entry.is_hidden) --table.lasting_count_;
    table.places_.give_back(std::exchange(entry, {}).place);
  }
  touched_.clear();
}

}  // namespace mayfly::detail
