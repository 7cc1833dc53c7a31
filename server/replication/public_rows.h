#pragma once

#include <cstdint>
#include <vector>

#include "access/access_control.h"
#include "base/once.h"
#include "place_allocator.h"
#include "protocol/tick_encoder.h"

namespace mayfly::detail {

/// The rows of one table that every client may read, and the places that clients have them at. Clients with exactly
/// these rows are sent the same block, which is encoded once.
///
/// The places are the server's own until the table has a hidden row. They then part, so that no gap reveals it.
class PublicTable {
 public:
  static constexpr std::uint32_t none = ~0U;

  /// Also finds a row that was public until this tick.
  [[nodiscard]] std::uint32_t find(std::uint32_t server_place) const {
    if (has_server_places_) return server_place;
    return server_place < entries_.size() ? entries_[server_place].place : none;
  }
  [[nodiscard]] bool contains(std::uint32_t server_place) const {
    return has_server_places_ || (find(server_place) != none && !entries_[server_place].is_hidden);
  }
  /// The number of rows that have been public since the last tick.
  [[nodiscard]] std::uint32_t lasting_count() const { return lasting_count_; }

 private:
  friend class PublicRows;

  struct Entry {
    std::uint32_t place = none;
    bool is_new = false;
    /// From this tick on.
    bool is_hidden = false;
  };

  void part_from_server_places(const Table& table, const TableJournal& journal);

  bool has_server_places_ = true;
  /// By server place.
  std::vector<Entry> entries_;
  PlaceAllocator places_;
  std::uint32_t place_count_ = 0;
  std::uint32_t lasting_count_ = 0;
  mutable Once encoding_;
  mutable ByteWriter chain_;
};

class PublicRows {
 public:
  PublicRows(const TickChanges& changes, const AccessControl& access_control)
      : changes_(changes),
        journal_(changes.journal()),
        access_control_(access_control),
        tables_(journal_.replica().tables().size()) {}

  [[nodiscard]] const PublicTable& table(std::uint32_t index) const { return tables_[index]; }
  [[nodiscard]] bool have_server_places() const { return parted_count_ == 0; }

  /// `may_hide` is false if every row is sure to be public.
  void update(bool may_hide);
  /// The changes to the table's lasting rows, for TickEncoder::share_chain(). Any thread may call it.
  [[nodiscard]] std::string_view chain(std::uint32_t index, TickEncoder& encoder) const;
  /// Call it before the journal's tick ends.
  void end_tick();

 private:
  void update(RowRef row, bool is_public);

  const TickChanges& changes_;
  Journal& journal_;
  const AccessControl& access_control_;
  std::vector<PublicTable> tables_;
  std::size_t parted_count_ = 0;
  /// The touched rows of the tables that have places of their own.
  std::vector<RowRef> touched_;
};

}  // namespace mayfly::detail
