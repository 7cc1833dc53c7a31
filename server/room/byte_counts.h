#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mayfly::detail {

/// The bytes sent in one tick, by table. Clearing and reading take time only for the tables that were used.
class ByteCounts {
 public:
  explicit ByteCounts(std::size_t table_count) : bytes_(table_count) {}

  void add(std::uint32_t table, std::uint64_t bytes) {
    if (bytes != 0 && bytes_[table] == 0) tables_.push_back(table);
    bytes_[table] += bytes;
  }

  /// The tables with a nonzero count.
  [[nodiscard]] std::vector<std::uint32_t>& tables() { return tables_; }
  [[nodiscard]] std::uint64_t bytes_of(std::uint32_t table) const { return bytes_[table]; }

  void clear() {
    for (const std::uint32_t table : tables_) bytes_[table] = 0;
    tables_.clear();
  }

 private:
  std::vector<std::uint64_t> bytes_;
  std::vector<std::uint32_t> tables_;
};

}  // namespace mayfly::detail
