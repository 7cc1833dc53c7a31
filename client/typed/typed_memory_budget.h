#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mayfly/wire.pb.h"
#include "protocol/decoded_size.h"
#include "protocol/memory_budget.h"
#include "protocol/row_batch.h"

namespace mayfly::detail {

/// Counts the typed world's memory towards a replica's MemoryBudget: the component structs, and the next frame's
/// reactive components. Call the admits functions before decoding. They return false if the budget is exceeded.
///
/// Vectors keep their capacity when cleared, so each counts at its peak size.
class TypedMemoryBudget {
 public:
  /// `own` is this build's schema, whose structs may be larger than those of the server's.
  TypedMemoryBudget(std::shared_ptr<const SchemaModel> own, Replica& replica, MemoryBudget& budget);

  /// For all the entities that the replica has.
  [[nodiscard]] bool admits_entities();
  [[nodiscard]] bool admits_row(RowRef row);
  [[nodiscard]] bool admits_update(RowRef row, Leaves leaves);
  [[nodiscard]] bool admits_updates(const RowBatch& batch);
  /// For the copy that is kept of a row that this client writes.
  [[nodiscard]] bool admits_held_copy(RowRef row);
  [[nodiscard]] bool admits_authority_change();
  [[nodiscard]] bool admits_event(const wire::Event& event);
  [[nodiscard]] bool admits_request(const wire::Request& request);
  [[nodiscard]] bool admits_response(std::uint32_t component, std::uint32_t command, std::string_view payload);

  // These cannot be refused, but may leave the budget exceeded.

  void note_removed_row(RowRef row);
  void note_removed_entity(std::span<const RowRef> rows);

  /// True if later ticks should wait for the next frame.
  [[nodiscard]] bool is_frame_full() const;
  /// Releases the memory counted for this frame's reactive components, which are freed before the next tick is applied.
  void begin_frame();

 private:
  /// The array behind one type of reactive component.
  struct ListUsage {
    std::uint64_t frame = 0;
    std::size_t used = 0;
    std::size_t most = 0;
  };

  struct TableUsage {
    /// 0 for a component that this build lacks.
    std::size_t struct_size = 0;
    std::size_t update_size = 0;
    /// For each blob, the message that has it in this build, or null.
    std::vector<const MessageType*> parents{};
    /// The blobs inside a member that is a message, all of which an update of that member copies.
    std::vector<std::uint32_t> nested_blobs{};
    /// For each place: the peak size of each blob, and then of the row's held copy.
    std::vector<std::size_t> peaks{};
    ListUsage updates{};
    ListUsage removals{};

    [[nodiscard]] std::size_t stride() const { return parents.size() + 1; }
    [[nodiscard]] std::span<std::size_t> peaks_of(std::uint32_t place) {
      return {peaks.data() + place * stride(), stride()};
    }
  };

  std::size_t contents_of(RowRef row, std::uint32_t blob);
  std::size_t nested_contents_of(RowRef row);
  bool raise(std::size_t& peak, std::size_t size);
  /// `items` is for the array, and `contents` for what they allocate.
  bool post(ListUsage& list, std::size_t items, std::size_t contents);
  bool post_message(const void* list, const MessageType& type, std::string_view payload, std::size_t more_contents);

  std::shared_ptr<const SchemaModel> own_;
  Replica& replica_;
  MemoryBudget& budget_;
  DecodedSize sizes_;
  std::vector<TableUsage> tables_;
  /// By the EventType, or the CommandType's request or response.
  std::unordered_map<const void*, ListUsage> messages_;
  ListUsage authority_changes_;
  ListUsage removed_entities_;
  std::size_t entities_ = 0;
  std::uint64_t frame_ = 0;
  std::size_t frame_items_ = 0;
  std::size_t frame_contents_ = 0;
};

}  // namespace mayfly::detail
