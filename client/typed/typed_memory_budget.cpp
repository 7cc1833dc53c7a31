#include "typed_memory_budget.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

namespace mayfly::detail {
namespace {

/// An entity's entries in the registry and the projection.
constexpr std::size_t game_entity_bytes = 128;
/// The overhead per component or list item: its owner, its state and its index entries.
constexpr std::size_t bookkeeping_bytes = 32;
/// The overhead per request or response.
constexpr std::size_t envelope_bytes = 256;
constexpr std::size_t held_row_bytes = 192;

const MessageType* parent_in(const MessageType* message, const Blob& blob) {
  for (const std::uint32_t number : blob.parent_path) {
    const FieldType* field = message != nullptr ? message->find(number) : nullptr;
    message = field != nullptr ? field->message : nullptr;
  }
  return message;
}

}  // namespace

TypedMemoryBudget::TypedMemoryBudget(std::shared_ptr<const SchemaModel> own, Replica& replica, MemoryBudget& budget)
    : own_(std::move(own)), replica_(replica), budget_(budget) {
  for (const ComponentType& type : replica.model().components()) {
    TableUsage& table = tables_.emplace_back();
    const ComponentType* known = own_->find_component(type.id);
    for (const Blob& blob : type.blobs) {
      if (!blob.parent_path.empty()) table.nested_blobs.push_back(static_cast<std::uint32_t>(table.parents.size()));
      table.parents.push_back(known != nullptr ? parent_in(known->message, blob) : nullptr);
    }
    if (known == nullptr) continue;
    table.struct_size = sizes_.of_struct(*known->message) + bookkeeping_bytes;
    // Each member of an update is a std::optional.
    table.update_size = table.struct_size + known->message->fields.size() * sizeof(std::size_t);
  }
}

bool TypedMemoryBudget::admits_entities() { return raise(entities_, replica_.slot_count() * game_entity_bytes); }

bool TypedMemoryBudget::admits_row(RowRef row) {
  TableUsage& table = tables_[row.table];
  if (const std::size_t places = table.peaks.size() / table.stride(); row.place >= places) {
    const std::size_t place_bytes = table.struct_size + table.stride() * sizeof(std::size_t);
    if (!budget_.reserve((row.place + 1 - places) * place_bytes)) return false;
    table.peaks.resize((row.place + 1) * table.stride());
  }
  for (std::uint32_t blob = 0; blob < table.parents.size(); ++blob) {
    if (!raise(table.peaks_of(row.place)[blob], contents_of(row, blob))) return false;
  }
  return true;
}

bool TypedMemoryBudget::admits_update(RowRef row, Leaves leaves) {
  TableUsage& table = tables_[row.table];
  std::size_t copied = 0;
  for (const std::uint32_t blob : leaves.blobs) {
    const std::size_t contents = contents_of(row, blob);
    if (!raise(table.peaks_of(row.place)[blob], contents)) return false;
    if (replica_.type(row).blobs[blob].parent_path.empty()) copied += contents;
  }
  return post(table.updates, table.update_size, copied + nested_contents_of(row));
}

bool TypedMemoryBudget::admits_updates(const RowBatch& batch) {
  TableUsage& table = tables_[batch.table];
  std::size_t copied = 0;
  if (!table.nested_blobs.empty()) {
    for (const std::uint32_t place : batch.places) copied += nested_contents_of({batch.table, place});
  }
  return post(table.updates, table.update_size * batch.places.size(), copied);
}

bool TypedMemoryBudget::admits_held_copy(RowRef row) {
  const RowView values = replica_.view(row);
  // Each leaf may also have a frame number, in `distrusted_until`.
  std::size_t size = held_row_bytes + 2 * values.columns.size_bytes();
  for (const std::string& blob : values.blobs) size += sizeof(std::uint64_t) + sizeof(std::string) + blob.size();
  return raise(tables_[row.table].peaks_of(row.place).back(), size);
}

bool TypedMemoryBudget::admits_authority_change() { return post(authority_changes_, bookkeeping_bytes, 0); }

bool TypedMemoryBudget::admits_event(const wire::Event& event) {
  const EventType* type = own_->find_event(event.component(), event.event());
  return type == nullptr || post_message(type, *type->payload, event.payload(), 0);
}

bool TypedMemoryBudget::admits_request(const wire::Request& request) {
  // The encoded request and a copy of the caller's identity are kept until the next frame.
  const auto attributes = static_cast<std::size_t>(request.caller().attributes_size());
  const std::size_t waiting = 2 * (envelope_bytes + request.ByteSizeLong() + 2 * sizeof(std::string) * attributes);
  const CommandType* type = own_->find_command(request.component(), request.command());
  return type != nullptr
             ? post_message(static_cast<const void*>(&type->request), *type->request, request.payload(), waiting)
             : post(messages_[nullptr], 0, waiting);
}

bool TypedMemoryBudget::admits_response(std::uint32_t component, std::uint32_t command, std::string_view payload) {
  const CommandType* type = own_->find_command(component, command);
  return type == nullptr || post_message(static_cast<const void*>(&type->response), *type->response, payload,
                                         envelope_bytes + payload.size());
}

void TypedMemoryBudget::note_removed_row(RowRef row) {
  TableUsage& table = tables_[row.table];

  const std::span<std::size_t> peaks = table.peaks_of(row.place);
  const std::size_t contents = std::accumulate(peaks.begin(), peaks.end() - 1, std::size_t{0});
  budget_.release(contents + peaks.back());
  std::ranges::fill(peaks, 0);
  // The value may stay for a frame, and ComponentRemoved has a copy.
  std::ignore = post(table.removals, table.struct_size, 2 * contents);
}

void TypedMemoryBudget::note_removed_entity(std::span<const RowRef> rows) {
  for (const RowRef row : rows) note_removed_row(row);
  std::ignore = post(removed_entities_, game_entity_bytes, 0);
}

bool TypedMemoryBudget::is_frame_full() const { return frame_items_ + frame_contents_ > budget_.limit() / 8; }

void TypedMemoryBudget::begin_frame() {
  budget_.release(std::exchange(frame_contents_, 0));
  frame_items_ = 0;
  ++frame_;
}

std::size_t TypedMemoryBudget::contents_of(RowRef row, std::uint32_t blob) {
  const MessageType* parent = tables_[row.table].parents[blob];
  const std::string& bytes = replica_.view(row).blobs[blob];
  return parent == nullptr || bytes.empty() ? 0 : sizes_.of_contents(*parent, bytes);
}

std::size_t TypedMemoryBudget::nested_contents_of(RowRef row) {
  TableUsage& table = tables_[row.table];
  std::size_t size = 0;
  for (const std::uint32_t blob : table.nested_blobs) size += table.peaks_of(row.place)[blob];
  return size;
}

bool TypedMemoryBudget::raise(std::size_t& peak, std::size_t size) {
  return size <= peak || budget_.reserve(size - std::exchange(peak, size));
}

bool TypedMemoryBudget::post(ListUsage& list, std::size_t items, std::size_t contents) {
  if (std::exchange(list.frame, frame_) != frame_) list.used = 0;
  // A vector's capacity may be twice its size.
  list.used += 2 * items;
  frame_items_ += items;
  frame_contents_ += contents;
  return budget_.reserve(contents) && raise(list.most, list.used);
}

bool TypedMemoryBudget::post_message(const void* list, const MessageType& type, std::string_view payload,
                                     std::size_t more_contents) {
  return post(messages_[list], sizes_.of_struct(type) + bookkeeping_bytes,
              sizes_.of_contents(type, payload) + more_contents);
}

}  // namespace mayfly::detail
