#include "tick_parser.h"

#include <algorithm>
#include <string>

#include "entry_count.h"
#include "parse_message.h"
#include "schema/wire.h"

namespace mayfly::detail {

Result<> TickParser::parse(std::string_view bytes) {
  // Skip the estimate for a small tick, which could take at most a sixteenth of the limit.
  if (max_list_entries_ && bytes.size() > budget_.limit() / (8 * parsed_entry_bytes)) {
    reserved_bytes_ = bytes.size() + parsed_tick_size(bytes);
    if (!budget_.reserve(reserved_bytes_)) return budget_.error();
  }
  const auto command_of = [this](std::uint64_t id) {
    const PendingRequests::Request* request = requests_.find(id);
    return request != nullptr ? model_.find_command(request->target.component, request->target.command) : nullptr;
  };

  // Each entry takes at least a byte, so a smaller tick cannot exceed the limit.
  const std::size_t limit = max_list_entries_.value_or(SIZE_MAX);
  const bool is_counted = bytes.size() > limit;
  EntryCount entries;
  if (is_counted) entries.add_tick(bytes);
  if (entries.total() <= limit) {
    if (!parse_message(bytes, tick_)) return malformed_tick();
    note_growth(bytes.size());
    if (!expand_values()) return budget_.is_exceeded() ? budget_.error() : malformed_tick();
    if (is_counted) entries.add_values(tick_, model_, command_of);
  }
  if (entries.total() <= limit) return {};
  return Error{ErrorCode::LimitExceeded, "a tick has " + std::to_string(entries.total()) +
                                             " list entries, over the limit of " + std::to_string(limit)};
}

Result<> TickParser::parse_without_rows(std::string_view bytes) {
  using wire::Tick;
  std::string rest;
  const bool is_valid = each_field(bytes, [&rest](const WireField& field) {
    const bool is_skipped = field.number == Tick::kAddedEntitiesFieldNumber ||
                            field.number == Tick::kComponentsFieldNumber || field.number == Tick::kEventsFieldNumber;
    if (!is_skipped) rest += field.bytes;
    return true;
  });
  return is_valid ? parse(rest) : malformed_tick();
}

bool TickParser::expand_values() {
  for (wire::Event& event : *tick_.mutable_events()) {
    const EventType* type = is_compact(event.payload()) ? model_.find_event(event.component(), event.event()) : nullptr;
    if (type != nullptr && !expand(scope_of(*type), *event.mutable_payload())) return false;
  }
  return std::ranges::all_of(*tick_.mutable_components(), [this](wire::ComponentChanges& changes) {
    const ComponentType* type = model_.find_component(changes.component());
    if (type == nullptr || type->blobs.empty()) return true;
    const auto expand_change = [&](wire::BlobChange& change) {
      return change.blob() >= type->blobs.size() || !change.splices().empty() ||
             expand(scope_of(type->blobs[change.blob()]), *change.mutable_value());
    };
    const auto expand_rows = [&](wire::Rows& rows) { return expand_blobs(*type, rows); };
    return std::ranges::all_of(*changes.mutable_blob_changes(), expand_change) &&
           std::ranges::all_of(*changes.mutable_refreshed(), expand_rows) &&
           std::ranges::all_of(*changes.mutable_added(), expand_rows);
  });
}

bool TickParser::expand_blobs(const ComponentType& type, wire::Rows& rows) {
  std::string expanded;
  std::string value;
  // The bytes before `copied` are in `expanded`.
  std::size_t copied = 0;
  std::size_t start = 0;
  for (int index = 0; index < rows.blob_sizes_size(); ++index) {
    const std::size_t size = std::max(rows.blob_sizes(index), 1U) - 1;
    if (size > rows.blobs().size() - start) return false;
    if (const std::string_view blob = std::string_view(rows.blobs()).substr(start, size); is_compact(blob)) {
      value = blob;
      if (!expand(scope_of(type.blobs[index % type.blobs.size()]), value)) return false;
      rows.set_blob_sizes(index, static_cast<std::uint32_t>(value.size() + 1));
      expanded.append(rows.blobs(), copied, start - copied).append(value);
      copied = start + size;
    }
    start += size;
  }
  if (copied != 0) rows.set_blobs(std::move(expanded.append(rows.blobs(), copied)));
  return true;
}

bool TickParser::expand(RoundingScope scope, std::string& value) {
  if (!is_compact(value)) return true;
  // A compact float may take one byte, and a double takes eight.
  const std::size_t most = 8 * value.size();
  reserved_bytes_ += most;
  return budget_.reserve(most) && expand_floats(scope, value);
}

void TickParser::shrink() {
  wire::Tick().Swap(&tick_);
  growth_ = 0;
}

void TickParser::note_growth(std::size_t tick_bytes) {
  int inner_entries = 0;
  for (const wire::ComponentChanges& changes : tick_.components())
    inner_entries += changes.blob_changes_size() + changes.refreshed_size() + changes.added_size();
  for (const wire::Request& request : tick_.requests()) inner_entries += request.caller().attributes_size();
  for (const wire::Identity& identity : tick_.identity()) inner_entries += identity.attributes_size();
  growth_ += sizeof(std::uint64_t) * tick_bytes + parsed_entry_bytes * static_cast<std::size_t>(inner_entries);
}

}  // namespace mayfly::detail
