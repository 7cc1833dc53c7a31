#include "entry_count.h"

#include <algorithm>
#include <array>
#include <vector>
#include "schema/walk.h"

namespace mayfly::detail {
namespace {

/// A field of the envelope that is, or contains, a list of messages or strings.
struct Branch {
  std::uint32_t number;
  std::vector<Branch> branches{};
  bool is_list = true;
};

std::size_t count_branches(std::string_view bytes, const std::vector<Branch>& branches) {
  std::size_t count = 0;
  each_field(bytes, [&](const WireField& field) {
    const auto branch = std::ranges::find(branches, field.number, &Branch::number);
    if (branch == branches.end() || field.type != WireType::Delimited) return true;
    count +=
        (branch->is_list ? 1 : 0) + (branch->branches.empty() ? 0 : count_branches(field.payload, branch->branches));
    return true;
  });
  return count;
}

std::vector<Branch> identity_branches() { return {{wire::Identity::kAttributesFieldNumber}}; }
std::vector<Branch> request_branches() { return {{wire::Request::kCallerFieldNumber, identity_branches(), false}}; }

std::size_t count_numbers(const WireField& list) {
  if (list.type != WireType::Delimited) return 1;
  return static_cast<std::size_t>(std::ranges::count_if(list.payload, [](char byte) { return (byte & 0x80) == 0; }));
}

std::size_t count_numbers_in_changes(std::string_view bytes) {
  using wire::ComponentChanges;
  std::size_t count = 0;
  each_field(bytes, [&count](const WireField& field) {
    if (field.number == ComponentChanges::kRemovedPlacesFieldNumber ||
        field.number == ComponentChanges::kIntervalsFieldNumber ||
        field.number == ComponentChanges::kLongestStepsFieldNumber)
      count += count_numbers(field);
    const bool is_blob_change = field.number == ComponentChanges::kBlobChangesFieldNumber;
    if (!is_blob_change && field.number != ComponentChanges::kAddedFieldNumber &&
        field.number != ComponentChanges::kRefreshedFieldNumber)
      return true;
    return each_field(field.payload, [&](const WireField& list) {
      if (is_blob_change ? list.number == wire::BlobChange::kSplicesFieldNumber
                         : list.number != wire::Rows::kBlobsFieldNumber)
        count += count_numbers(list);
      return true;
    });
  });
  return count;
}

}  // namespace

std::size_t parsed_tick_size(std::string_view bytes) {
  using wire::Tick;
  constexpr std::array lists_of_numbers{Tick::kAddedEntitiesFieldNumber, Tick::kDeletedEntitiesFieldNumber,
                                        Tick::kDepartedEntitiesFieldNumber, Tick::kUnloadedEntitiesFieldNumber};
  std::size_t numbers = 0;
  each_field(bytes, [&](const WireField& field) {
    if (field.number == Tick::kComponentsFieldNumber) numbers += count_numbers_in_changes(field.payload);
    if (std::ranges::count(lists_of_numbers, field.number) != 0) numbers += count_numbers(field);
    return true;
  });
  EntryCount entries;
  entries.add_tick(bytes);
  return bytes.size() + 2 * sizeof(std::uint64_t) * numbers + parsed_entry_bytes * entries.total();
}

void EntryCount::add_frame(std::string_view bytes) {
  using wire::PeerFrame;
  static const std::vector<Branch> branches{
      {PeerFrame::kWritesFieldNumber, {{wire::Write::kBlobChangesFieldNumber}}},
      {PeerFrame::kEmissionsFieldNumber, {{wire::Emission::kAudienceFieldNumber}}},
      {PeerFrame::kAnswersFieldNumber},
      {PeerFrame::kReleasesFieldNumber},
      {PeerFrame::kRequestsFieldNumber, request_branches()}};
  total_ += count_branches(bytes, branches);
}

void EntryCount::add_tick(std::string_view bytes) {
  using wire::ComponentChanges;
  using wire::Tick;
  static const std::vector<Branch> branches{{Tick::kComponentsFieldNumber,
                                             {{ComponentChanges::kBlobChangesFieldNumber},
                                              {ComponentChanges::kRefreshedFieldNumber},
                                              {ComponentChanges::kAddedFieldNumber}}},
                                            {Tick::kAuthorityChangesFieldNumber},
                                            {Tick::kRefusalsFieldNumber},
                                            {Tick::kEventsFieldNumber},
                                            {Tick::kRequestsFieldNumber, request_branches()},
                                            {Tick::kResponsesFieldNumber},
                                            {Tick::kIdentityFieldNumber, identity_branches()}};
  total_ += count_branches(bytes, branches);
}

void EntryCount::add_values(const wire::PeerFrame& frame, const SchemaModel& model, const CommandOf& command_of) {
  for (const wire::Write& write : frame.writes()) {
    const ComponentType* type = model.find_component(write.component());
    if (type == nullptr) continue;
    for (const wire::BlobChange& change : write.blob_changes()) add_change(*type, change);
  }
  for (const wire::Emission& emission : frame.emissions()) add_event(emission.event(), model);
  for (const wire::Response& answer : frame.answers()) add_response(answer, command_of);
  for (const wire::Request& request : frame.requests()) add_request(request, model);
}

void EntryCount::add_values(const wire::Tick& tick, const SchemaModel& model, const CommandOf& command_of) {
  for (const wire::ComponentChanges& changes : tick.components()) {
    const ComponentType* type = model.find_component(changes.component());
    if (type == nullptr || type->blobs.empty()) continue;
    for (const wire::BlobChange& change : changes.blob_changes()) add_change(*type, change);
    for (const wire::Rows& rows : changes.refreshed()) add_rows(*type, rows);
    for (const wire::Rows& rows : changes.added()) add_rows(*type, rows);
  }
  for (const wire::Event& event : tick.events()) add_event(event, model);
  for (const wire::Request& request : tick.requests()) add_request(request, model);
  for (const wire::Response& response : tick.responses()) add_response(response, command_of);
}

// It stops at a malformed field, as decoding does.
void EntryCount::add_value(const MessageType& type, std::string_view bytes) {
  walk_message(type, bytes, [this](const FieldType* field, const WireField& wire) {
    if (field == nullptr) return true;
    if (is_packed(*field, wire))
      return each_packed(wire.payload, field->type, [this](std::uint64_t /*scalar*/) { ++total_; });
    // A recursive message can form a linked list, so each box counts as an entry.
    if (field->shape == Shape::Repeated || field->shape == Shape::Map || field->boxed) ++total_;
    return true;
  });
}

void EntryCount::add_change(const ComponentType& type, const wire::BlobChange& change) {
  // Inserted bytes may begin inside a field, so only the spliced value can be measured.
  if (change.blob() >= type.blobs.size() || !change.splices().empty()) return;
  add_value(*type.blobs[change.blob()].parent, change.value());
  add_value(*type.blobs[change.blob()].parent, change.erased());
}

void EntryCount::add_rows(const ComponentType& type, const wire::Rows& rows) {
  std::string_view rest = rows.blobs();
  for (int index = 0; index < rows.blob_sizes_size(); ++index) {
    const std::string_view blob = rest.substr(0, std::max(rows.blob_sizes(index), 1U) - 1);
    add_value(*type.blobs[index % type.blobs.size()].parent, blob);
    rest.remove_prefix(blob.size());
  }
}

void EntryCount::add_event(const wire::Event& event, const SchemaModel& model) {
  if (const EventType* type = model.find_event(event.component(), event.event()))
    add_value(*type->payload, event.payload());
}

void EntryCount::add_request(const wire::Request& request, const SchemaModel& model) {
  const CommandType* type = model.find_command(request.component(), request.command());
  if (type != nullptr) add_value(*type->request, request.payload());
}

void EntryCount::add_response(const wire::Response& response, const CommandOf& command_of) {
  const CommandType* type = response.status() == 0 ? command_of(response.id()) : nullptr;
  if (type != nullptr) add_value(*type->response, response.payload());
}

}  // namespace mayfly::detail
