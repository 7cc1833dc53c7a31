#include "recorded_store.h"

#include <algorithm>
#include <utility>

#include "capture/playback.h"
#include "protocol/client_replica.h"
#include "room/store_replies.h"
#include "room/tick_processor.h"
#include "schema/row_codec.h"

namespace mayfly::detail {
namespace {

[[noreturn]] void refuse_answers() {
  throw CaptureError(ErrorCode::Malformed, "the capture's record of the store does not fit this server");
}

}  // namespace

RecordedStore::RecordedStore(TickProcessor& processor, const capture::StoreAnswers& first, const SchemaModel& model)
    : processor_(processor), is_new_(first.is_new()), is_shared_(first.is_shared()) {
  PendingRequests no_requests;
  ClientReplica recorded(std::make_shared<SchemaModel>(model), no_requests);
  if (!recorded.load(first.first_world(), /*synchronized=*/true)) refuse_answers();
  processor.journal().take_ids(first.last_id());
  const Replica& rows = recorded.rows();
  WorldHost& host = processor.world_host();
  for (std::uint32_t slot = 0; slot < rows.slot_count(); ++slot) {
    EntityTemplate values;
    for (const RowRef row : rows.record(slot).rows)
      values.components[rows.type(row).id] = encode_row(rows.type(row), rows.view(row));
    const std::uint64_t id = rows.record(slot).id;
    if (!is_stored_id(id) || !host.can_decode_saved(values)) refuse_answers();
    host.create_with(id, host.decode_saved(std::move(values)));
  }
}

// Other rooms have the ids beyond this one's block, of which millions are always left.
bool RecordedStore::is_stored_id(std::uint64_t id) const {
  const std::uint64_t last_id = processor_.journal().last_id();
  return id != 0 && (id <= last_id || (is_shared_ && id - last_id > 1'000'000));
}

bool RecordedStore::has_acquired(const std::string& key) const {
  return !is_shared_ || std::ranges::count(answers_.look_ups(), key, &capture::StoreLookUp::key) != 0;
}

void RecordedStore::set_answers(const capture::StoreAnswers& answers) {
  answers_ = answers;
  answers_.clear_first_world();
}

Result<> RecordedStore::flush() {
  return answers_.flush_error().empty() ? Result<>() : Error{ErrorCode::FileFailed, answers_.flush_error()};
}

// A look-up that the recorded server did not make finds nothing, and the re-run then diverges if that matters.
auto RecordedStore::find(const std::string& key) -> Result<std::optional<Saved>> {
  auto& look_ups = *answers_.mutable_look_ups();
  const auto next = std::find_if(look_ups.begin(), look_ups.end(), [&](const auto& item) { return item.key() == key; });
  std::optional<Saved> found;
  if (next == look_ups.end()) return found;
  const capture::StoreLookUp look_up = std::move(*next);
  look_ups.erase(next);
  if (!look_up.error().empty()) return Error{ErrorCode::FileFailed, look_up.error()};
  for (const capture::SavedEntity& saved : look_up.entities()) {
    Result<SavedEntity> entity = from_capture(saved);
    if (!entity || !is_stored_id(entity->id) || !processor_.world_host().can_decode_saved(entity->values))
      refuse_answers();
    found ? found->relatives.push_back(std::move(*entity)) : void(found = Saved{entity->id, std::move(entity->values)});
  }
  return found;
}

void RecordedStore::begin_tick(bool /*is_last*/) {
  Journal& journal = processor_.journal();
  if (answers_.next_id() > journal.last_id()) journal.take_ids(answers_.next_id() - 1 - journal.last_id());
  for (const capture::StoreReply& reply : answers_.replies()) {
    if (!apply_store_reply(processor_, reply)) refuse_answers();
  }
  answers_.clear_replies();
}

void RecordedStore::end_tick(TimePoint /*now*/) { std::ignore = processor_.router().take_held(); }

}  // namespace mayfly::detail
