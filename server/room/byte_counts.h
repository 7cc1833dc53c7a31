#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mayfly::detail {

/// The bytes that a tick has sent for each table. Clearing and reading cost what was counted, not what the schema has.
class ByteCounts {
 public:
  explicit ByteCounts(std::size_t table_count) : bytes_(table_count) {}

  void add(std::uint32_t table, std::uint64_t bytes) {
    if (bytes != 0 && bytes_[table] == 0) tables_.push_back(table);
    bytes_[table] += bytes;
  }

  /// Those with any bytes.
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
