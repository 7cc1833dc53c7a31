#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "mayfly/capture.pb.h"

namespace mayfly::detail {

/// Works out a capture's index from its records, as they are written or as a scan finds them.
class Indexer {
 public:
  /// `offset` is the offset of the record's chunk.
  void add(const capture::Record& record, std::uint64_t offset);
  /// Adds all of a chunk's records. False means that one is malformed.
  [[nodiscard]] bool add_chunk(std::string_view content, std::uint64_t offset);

  [[nodiscard]] capture::Index index() const;

 private:
  void open(const capture::Joined& joined, std::uint64_t first_tick);
  void close(const capture::Left& left, std::uint64_t last_tick);

  capture::Index index_;
  /// The entries of the connections that have not ended, by client.
  std::map<std::uint64_t, int> open_;
};

}  // namespace mayfly::detail
