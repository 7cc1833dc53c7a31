#include "item_reader.h"

#include <algorithm>
#include <utility>

#include "capture/records.h"

namespace mayfly::tool {

ItemReader::ItemReader(const Recording& recording, Options options)
    : recording_(recording), options_(options), file_(recording.file()) {
  const capture::Index::Entry& keyframe = recording.keyframe_before(options.first_tick);
  file_.go_to(keyframe.offset());
  moment_ = keyframe.moment();
  const bool is_first = &keyframe == &recording.keyframe_before(0) || moment_.connection() != recording.connection();
  start_ = is_first ? 0 : moment_.tick();
}

bool ItemReader::next(const Observer& observe) {
  items_.clear();
  if (has_ended_) return false;
  try {
    const std::optional<std::string_view> bytes = file_.next();
    if (!bytes) return false;
    bytes_read_ += bytes->size();
    if (wants_keyframe_ || !detail::is_keyframe(*bytes)) take(*bytes, observe);
  } catch (const detail::CaptureError& damage) {
    if (damage_.empty()) damage_ = damage.what() + (", after tick " + std::to_string(moment_.tick()));
    skip_damage();
  }
  return true;
}

void ItemReader::take(std::string_view bytes, const Observer& observe) {
  wants_keyframe_ = false;
  if (!detail::parse(bytes, record_)) file_.refuse("a record is malformed");
  detail::advance(moment_, record_);
  if (moment_.connection() != recording_.connection()) {
    has_ended_ = moment_.connection() > recording_.connection();
    return;
  }
  tick_ = std::max({tick_, moment_.tick(), recording_.ticks().first});
  if (!add_records_items() || (observe && !observe(record_, received_))) file_.refuse("a record is malformed");

  for (const capture::Call& call : record_.keyframe().calls()) {
    const auto caller = recording_.is_clients() ? recording_client : call.client();
    items_.push_back({request_of(call, caller), tick_, 0, /*is_inherited=*/true});
  }
  if (record_.has_mark()) {
    const capture::Mark& mark = record_.mark();
    items_.push_back(
        {{.kind = Item::Kind::Mark, .bytes = mark.text()}, std::max(mark.tick(), recording_.ticks().first)});
  }
  if (record_.has_joined())
    items_.push_back(
        {{.kind = Item::Kind::Connected, .peer = recording_client, .bytes = record_.joined().address()}, tick_});
  if (record_.has_server_tick()) date_items(moment_.time(), record_.server_tick().sent_at());
  if (record_.has_frame_end() || record_.has_left()) date_items(moment_.time(), moment_.time());
  has_ended_ = record_.has_left();
}

bool ItemReader::add_records_items() {
  if (record_.has_received() && !detail::parse(record_.received().tick(), received_)) return false;
  const capture::ServerTick& tick = record_.server_tick();
  if (options_.with_events && !tick.event_senders().empty() && !detail::parse(tick.world(), received_)) return false;
  std::vector<Item> items;
  if (!add_items(recording_, options_.client, record_, received_, items)) return false;
  for (Item& item : items) undated_.push_back({std::move(item), tick_});
  return true;
}

void ItemReader::date_items(std::int64_t asked_at, std::int64_t answered_at) {
  for (DatedItem& dated : undated_) {
    dated.time = dated.item.kind == Item::Kind::CommandResponses ? answered_at : asked_at;
    items_.push_back(std::move(dated));
  }
  undated_.clear();
}

void ItemReader::skip_damage() {
  const capture::Index::Entry* keyframe = file_.next_keyframe();
  has_ended_ = keyframe == nullptr || file_.is_overwritten();
  if (moment_.connection() == recording_.connection()) {
    const bool goes_on = !has_ended_ && keyframe->moment().connection() == moment_.connection();
    gaps_.push_back({moment_.tick() + 1, goes_on ? keyframe->moment().tick() : recording_.ticks().last});
  }
  wants_keyframe_ = true;
  undated_.clear();
  if (keyframe != nullptr) file_.go_to(keyframe->offset());
}

}  // namespace mayfly::tool
