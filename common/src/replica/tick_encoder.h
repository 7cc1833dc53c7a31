#pragma once

#include <string>
#include <vector>

#include "mayfly/wire.pb.h"
#include "replica/block.h"
#include "replica/journal.h"

namespace mayfly::detail {

/// Writes the part of a Tick that all clients share. Protobuf merges concatenated messages, so what is particular to
/// one client is simply sent after it.
class TickEncoder {
 public:
  /// The net change since the last tick, or nothing if there was none. Call it once in every tick, watched or not,
  /// since it advances the chain.
  void encode_changes(Journal& journal, std::string& out);

  /// Brings a client from nothing to the end of this tick. Call it after encode_changes().
  static void encode_snapshot(Journal& journal, std::string& out);

 private:
  void encode_writes(Table& table, TableJournal& journal, wire::ComponentChanges& changes);

  wire::Tick tick_;
  BlockEncoder block_encoder_;
  std::vector<ChangedRow> changed_rows_;
};

}  // namespace mayfly::detail
