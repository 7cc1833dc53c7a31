#include "frame_check.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "schema/validate.h"

namespace mayfly::detail {
namespace {

template <class Range, class Projection = std::identity>
bool ascends(const Range& range, Projection projection = {}) {
  const auto out_of_order = [&](const auto& left, const auto& right) { return projection(left) >= projection(right); };
  return std::adjacent_find(range.begin(), range.end(), out_of_order) == range.end();
}

bool is_well_formed(const wire::Write& write, const SchemaModel& model) {
  const ComponentType* type = model.find_component(write.component());
  if (type == nullptr || write.columns_size() != write.values_size() || !ascends(write.columns()) ||
      !ascends(write.blob_changes(), std::mem_fn(&wire::BlobChange::blob))) {
    return false;
  }
  for (int index = 0; index < write.columns_size(); ++index) {
    const std::uint32_t column = write.columns(index);
    if (column >= type->columns.size() || !is_valid(type->columns[column], write.values(index))) return false;
  }
  return std::ranges::all_of(write.blob_changes(), [type](const wire::BlobChange& change) {
    // The result of splices is checked once it is known.
    return change.blob() < type->blobs.size() &&
           (!change.splices().empty() || is_valid(type->blobs[change.blob()], change.value())) &&
           is_valid(type->blobs[change.blob()], change.erased());
  });
}

// A newer client may use events and commands that this server does not know, which is not an error.

bool is_well_formed(const wire::Emission& emission, const SchemaModel& model) {
  const EventType* type = model.find_event(emission.event().component(), emission.event().event());
  return type == nullptr || is_valid(*type->payload, emission.event().payload());
}

bool is_well_formed(const wire::Request& request, const SchemaModel& model) {
  const CommandType* type = model.find_command(request.component(), request.command());
  return type == nullptr || is_valid(*type->request, request.payload());
}

bool is_well_formed(const wire::Response& answer, const CommandType* awaited) {
  const auto is = [&answer](CommandStatus status) { return answer.status() == static_cast<std::uint32_t>(status); };
  if (is(CommandStatus::Success)) return awaited == nullptr || is_valid(*awaited->response, answer.payload());
  return is(CommandStatus::ApplicationError) || is(CommandStatus::NotFound) || is(CommandStatus::InternalError);
}

/// Two writes to one row would be validated separately, and could combine into a value that no validator has seen.
bool writes_a_row_twice(const wire::PeerFrame& frame) {
  if (frame.writes_size() < 2) return false;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rows;
  for (const wire::Write& write : frame.writes()) rows.emplace_back(write.entity(), write.component());
  std::ranges::sort(rows);
  return !ascends(rows);
}

}  // namespace

std::string_view find_fault(const wire::PeerFrame& frame, PeerId sender, const SchemaModel& model,
                            const Router& router) {
  const auto fits_schema = [&model](const auto& item) { return is_well_formed(item, model); };
  const auto fits_request = [&](const wire::Response& answer) {
    return is_well_formed(answer, router.awaited_from(sender, answer.id()));
  };
  if (!std::ranges::all_of(frame.writes(), fits_schema) || writes_a_row_twice(frame)) return "a malformed write";
  if (!std::ranges::all_of(frame.emissions(), fits_schema)) return "a malformed event";
  if (!std::ranges::all_of(frame.answers(), fits_request)) return "a malformed answer";
  if (!std::ranges::all_of(frame.requests(), fits_schema)) return "a malformed request";
  return {};
}

}  // namespace mayfly::detail
