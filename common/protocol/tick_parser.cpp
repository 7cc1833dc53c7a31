#include "tick_parser.h"

#include <string>

#include "entry_count.h"
#include "event_payload.h"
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
    for (wire::Event& event : *tick_.mutable_events()) {
      if (!is_compact(event.payload())) continue;
      reserved_bytes_ += 8 * event.payload().size();
      if (!budget_.reserve(8 * event.payload().size())) return budget_.error();
      if (!expand_payload(event, model_)) return malformed_tick();
    }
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
