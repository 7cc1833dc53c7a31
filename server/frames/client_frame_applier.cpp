#include "client_frame_applier.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <cassert>
#include <set>

#include "base/printable.h"
#include "interest/query_cost.h"
#include "mayfly/schema/codec.h"
#include "protocol/blob_change.h"
#include "protocol/entry_count.h"
#include "schema/rounded_floats.h"
#include "schema/validate.h"
#include "world/query_check.h"

namespace mayfly::detail {

void ClientFrameApplier::apply(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now,
                               const OnRefusal& on_refusal) {
  check_frame(client, frame, now);
  apply_writes(client, frame, on_refusal);
  for (const wire::Emission& emission : frame.emissions()) {
    const wire::Event& event = emission.event();
    if (held_row(client.id(), emission) && !failed_groups_.contains(emission.group()) &&
        journal_.replica().model().find_event(event.component(), event.event()) != nullptr) {
      events_.add(client.id(), emission);
    }
  }
  apply_answers(client, frame);
  for (const wire::Release& release : frame.releases()) authorities_.release(client.id(), release);
  apply_requests(client, frame, now);
}

void ClientFrameApplier::apply_requests(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now) {
  for (const wire::Request& request : frame.requests()) {
    if (const auto failed = failed_requests_.extract(&request)) {
      dispatcher_.refuse(client, request, failed.mapped());
    } else if (failed_groups_.contains(request.group())) {
      dispatcher_.refuse(client, request, {CommandStatus::PermissionDenied, "the server refused the request's group"});
    } else {
      dispatcher_.submit(client, request, now);
    }
  }
}

void ClientFrameApplier::check_requests(const RoomPeer& client, const wire::PeerFrame& frame) {
  if (std::ranges::all_of(frame.requests(), [](const wire::Request& request) { return request.group() == 0; })) return;
  WorldCommands::DryRun earlier;
  for (const wire::Request& request : frame.requests()) {
    if (failed_groups_.contains(request.group())) continue;
    std::optional<Router::Reply> refusal = dispatcher_.check(client, request, earlier);
    if (!refusal || request.group() == 0) continue;
    fail_group(request.group(), refusal->status == CommandStatus::Timeout ? CommandStatus::AuthorityLost
                                                                          : CommandStatus::PermissionDenied);
    failed_requests_[&request] = std::move(*refusal);
  }
}

void ClientFrameApplier::project_writes(Projection& projection) {
  std::ranges::sort(written_rows_);
  written_rows_.erase(std::ranges::unique(written_rows_).begin(), written_rows_.end());
  for (const RowRef row : written_rows_) {
    // A world command has since removed the row, and has already applied its last value.
    if (!journal_.is_there(row)) continue;
    [[maybe_unused]] const bool loaded = projection.converge(row, journal_.replica().view(row));
    assert(loaded);
  }
  written_rows_.clear();
}

void ClientFrameApplier::check_frame(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now) {
  failed_groups_.clear();
  new_parents_.clear();
  writes_.resize(std::max(writes_.size(), static_cast<std::size_t>(frame.writes_size())));
  auto checked = writes_.begin();
  for (const wire::Write& write : frame.writes()) check_write(client, write, *checked++, now);
  for (const std::uint32_t group : frame.failed_groups()) fail_group(group, CommandStatus::InternalError);
  for (const wire::Emission& emission : frame.emissions()) {
    if (!held_row(client.id(), emission)) fail_group(emission.group(), CommandStatus::AuthorityLost);
  }
  std::set<std::uint64_t> answered;
  for (const wire::Response& answer : frame.answers()) {
    const bool counts =
        router_.awaited_from(client.id(), answer.id()) != nullptr && answered.insert(answer.id()).second;
    if (!counts) fail_group(answer.group(), CommandStatus::AuthorityLost);
  }
  check_requests(client, frame);
}

void ClientFrameApplier::check_write(RoomPeer& client, const wire::Write& write, CheckedWrite& checked, TimePoint now) {
  auto& [row, is_sound, valid, fault, change] = checked;
  row = held_row(client.id(), write.entity(), write.component(), write.epoch());
  valid = row && decode(client, write, *row, change);
  fault = valid ? find_fault(client, *row, change) : "";
  if (valid && fault.empty() && row->table == hierarchy_.table()) fault = find_parent_fault(client, *row, change);
  if (!fault.empty() && log_limiter_.take_line(now)) {
    logger_.warn("refused a write of {} to {} of entity {}: {}", printable(client.identity()->name),
                 journal_.replica().type(*row).name, write.entity(), fault);
  }
  is_sound = valid && fault.empty();
  valid = is_sound && validators_.accept(*row, change, client.connection(), now);
  if (!valid) fail_group(write.group(), row ? CommandStatus::PermissionDenied : CommandStatus::AuthorityLost);
}

void ClientFrameApplier::apply_writes(RoomPeer& client, const wire::PeerFrame& frame, const OnRefusal& on_refusal) {
  auto checked = writes_.begin();
  for (const wire::Write& write : frame.writes()) {
    auto& [row, is_sound, valid, fault, change] = *checked++;
    const bool is_applied = valid && !failed_groups_.contains(write.group());
    if (!is_applied && monitor_ != nullptr) monitor_->refused_write(write.component());
    // No refusal is needed without authority: the notice of the loss also resets the client to the server's value.
    if (!row) continue;
    if (is_applied) {
      journal_.write(*row, change);
      journal_.attribute(*row, client_authors(write.systems()));
      written_rows_.push_back(*row);
      if (row->table == hierarchy_.table()) hierarchy_.reindex(journal_.replica().info(*row).slot);
    } else {
      on_refusal(write, fault);
    }
    for (const std::uint32_t blob : change.blobs) {
      const RefusedValues::Key key{client.id(), write.entity(), write.component(), blob};
      if (is_sound && !is_applied && !journal_.replica().type(*row).blobs[blob].is_map) {
        refused_values_.set(key, change.values.blobs[blob]);
      } else {
        refused_values_.erase(key);
      }
    }
    constexpr std::size_t most_kept_bytes = 1024;
    for (std::string& blob : change.values.blobs) {
      if (blob.capacity() > most_kept_bytes) std::string().swap(blob);
    }
  }
}

void ClientFrameApplier::apply_answers(const RoomPeer& client, const wire::PeerFrame& frame) {
  for (const wire::Response& answer : frame.answers()) {
    if (const auto failed = failed_groups_.find(answer.group()); failed != failed_groups_.end()) {
      router_.answer(client.id(), answer.id(), failed->second, "the server refused the handler's changes");
    } else {
      router_.answer(client.id(), answer);
    }
  }
}

std::optional<RowRef> ClientFrameApplier::held_row(PeerId peer, const wire::Emission& emission) const {
  return held_row(peer, emission.event().entity(), emission.event().component(), emission.epoch());
}

std::optional<RowRef> ClientFrameApplier::held_row(PeerId peer, std::uint64_t entity, std::uint32_t component,
                                                   std::uint64_t epoch) const {
  const std::optional<RowRef> row = journal_.replica().find(entity, component);
  return row && authorities_.holds(peer, *row, epoch) ? row : std::nullopt;
}

bool ClientFrameApplier::decode(RoomPeer& client, const wire::Write& write, RowRef row, RowChange& change) const {
  const ComponentType& type = journal_.replica().type(row);
  change.values.columns.resize(type.columns.size());
  change.values.blobs.resize(type.blobs.size());
  change.columns.assign(write.columns().begin(), write.columns().end());
  for (int index = 0; index < write.columns_size(); ++index) {
    change.values.columns[write.columns(index)] = write.values(index);
  }
  change.blobs.clear();
  for (const wire::BlobChange& blob_change : write.blob_changes()) {
    const std::uint32_t blob = change.blobs.emplace_back(blob_change.blob());
    std::string& value = change.values.blobs[blob];
    const bool has_splices = !blob_change.splices().empty();
    const auto apply_to = [&](const std::string& base) {
      // A few bytes of splices cost as much time as the whole value.
      if (has_splices) client.spend_bytes(base.size());
      value = base;
      return apply_change(type.blobs[blob], blob_change, value);
    };
    if (!apply_to(journal_.replica().view(row).blobs[blob])) {
      const std::string* refused = refused_values_.find({client.id(), write.entity(), write.component(), blob});
      if (!has_splices || refused == nullptr || !apply_to(*refused)) return false;
    }
    if (has_splices && !is_valid(type.blobs[blob], value)) return false;
    if (type.blobs[blob].is_rounded) round_floats(scope_of(type.blobs[blob]), value);
  }
  return true;
}

std::string ClientFrameApplier::find_fault(RoomPeer& client, RowRef row, const RowChange& change) const {
  const ComponentType& type = journal_.replica().type(row);
  if (!client.is_worker()) {
    const auto is_map = [&type](std::uint32_t blob) { return type.blobs[blob].is_map; };
    if (validators_.has(type.id) || std::ranges::any_of(change.blobs, is_map)) {
      for (const std::string& blob : journal_.replica().view(row).blobs) client.spend_bytes(blob.size());
    }
    for (const std::uint32_t blob : change.blobs) {
      if (std::string excess = find_excess(type.blobs[blob], change.values.blobs[blob]); !excess.empty()) return excess;
    }
  }
  if (type.id != component_id<Interest> || change.blobs.empty()) return {};
  // Interest's only field is its list of queries.
  const Interest interest = mayfly::decode<Interest>(change.values.blobs.front()).value();
  const std::string excess = client.is_worker() ? "" : QueryCost(interest).find_excess(limits_);
  return excess.empty() ? find_query_error(interest.queries) : excess;
}

std::string ClientFrameApplier::find_excess(const Blob& blob, const std::string& value) const {
  if (value.size() > limits_.max_message_bytes) {
    return fmt::format("{} bytes are over the limit max_message_bytes of {}", value.size(), limits_.max_message_bytes);
  }
  // A value that is patched can accumulate more entries than one frame allows.
  EntryCount entries;
  if (value.size() > limits_.max_list_entries) entries.add_value(*blob.parent, value);
  if (entries.total() <= limits_.max_list_entries) return {};
  return fmt::format("{} entries are over the limit max_list_entries of {}", entries.total(), limits_.max_list_entries);
}

std::string ClientFrameApplier::find_parent_fault(const RoomPeer& client, RowRef row, const RowChange& change) {
  // The columns are the parent's id, the offset, the rotation, and then the flags.
  constexpr std::uint32_t first_flag = 8;
  if (change.columns.empty()) return {};
  if (change.columns.back() >= first_flag && !client.is_worker()) return "a player cannot change the own_ fields";
  if (change.columns.front() != 0) return {};
  const RowInfo& child = journal_.replica().info(row);
  const auto parent = static_cast<std::uint64_t>(change.values.columns.front());
  std::string fault = parent != 0 ? access_control_.find_parent_fault(client, {parent}) : "";
  if (!fault.empty()) return fault;
  fault = hierarchy_.find_fault(child.entity, parent, [this](std::uint32_t slot) {
    return new_parents_.contains(slot) ? std::optional(new_parents_.at(slot)) : std::nullopt;
  });
  if (fault.empty()) new_parents_[child.slot] = parent;
  return fault;
}

void ClientFrameApplier::fail_group(std::uint32_t group, CommandStatus status) {
  if (group != 0) failed_groups_.try_emplace(group, status);
}

}  // namespace mayfly::detail
