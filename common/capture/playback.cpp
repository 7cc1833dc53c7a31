#include "playback.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/printable.h"
#include "records.h"

namespace mayfly::detail {
namespace {

/// Callers act on a record that they have only peeked at, by its kind.
bool belongs_in(const capture::Header& header, const capture::Record& record) {
  return record.has_mark() || record.has_server_tick() != header.is_clients();
}

}  // namespace

TickRange ticks_of(const capture::Index& index) {
  return {std::min(index.keyframes(0).moment().tick() + 1, index.end().tick()), index.end().tick()};
}

Playback::Playback(CaptureReader file) : reader_(std::move(file)) {
  const auto model = SchemaModel::parse(header().descriptors());
  if (!model) {
    throw CaptureError(ErrorCode::InvalidSchema,
                       reader_.name() + " holds a schema that is not valid: " + printable(model.error().message));
  }
  model_ = *model;
  load(index().keyframes(0));
}

const capture::Index::Connection& Playback::connection(std::string_view name, std::uint64_t tick) const {
  const capture::Index::Connection* found = nullptr;
  for (const bool by_number : {false, true}) {
    for (const capture::Index::Connection& connection : index().connections()) {
      const bool matches =
          name.empty() || name == (by_number ? std::to_string(connection.number()) : connection.name());
      if (matches && (found == nullptr || found->last_tick() < tick)) found = &connection;
    }
    if (found != nullptr) return *found;
  }
  throw CaptureError(
      ErrorCode::InvalidArgument,
      reader_.name() + (name.empty() ? " is of a client that was never connected"
                                     : " has no client '" + printable(name) + "': mayfly info lists them"));
}

const capture::Record* Playback::peek() {
  while (!has_peeked_) {
    const std::optional<std::string_view> bytes = read_on();
    if (!bytes) return nullptr;
    if (is_keyframe(*bytes)) continue;
    if (!parse(*bytes, record_)) reader_.refuse("a record is malformed");
    if (!belongs_in(header(), record_)) reader_.refuse("a record is not of this kind of capture");
    const double dt = record_.server_tick().dt_seconds() + record_.frame_start().dt_seconds();
    if (!std::isfinite(dt) || dt < 0) reader_.refuse("a frame's dt is not a length of time");
    has_peeked_ = true;
  }
  return &record_;
}

const capture::Record* Playback::next(const ChangeHandler& handle) {
  if (peek() == nullptr) return nullptr;
  has_peeked_ = false;
  if ((is_tick(record_) && !is_after(record_, moment_.tick())) || !state_->apply(record_, handle)) {
    reader_.refuse("a record does not follow from those before it");
  }
  advance(moment_, record_);
  if (!record_.has_mark()) is_between_frames_ = ends_frame(record_);
  return &record_;
}

const capture::Record* Playback::peek_up_to(std::uint64_t tick) {
  try {
    return peek() == nullptr || record_.has_left() || is_after(record_, tick) ? nullptr : &record_;
  } catch (const CaptureError& /*damage*/) {
    if (moment_.tick() < tick) throw;
    return nullptr;
  }
}

const capture::Record* Playback::next_up_to(std::uint64_t tick, const ChangeHandler& handle) {
  return peek_up_to(tick) != nullptr ? next(handle) : nullptr;
}

template <class IsBefore>
void Playback::rewind(IsBefore is_before) {
  const auto& keyframes = index().keyframes();
  const auto after =
      std::partition_point(keyframes.begin() + 1, keyframes.end(),
                           [&](const capture::Index::Entry& entry) { return is_before(entry.moment()); });
  const capture::Index::Entry& keyframe = *(after - 1);
  if (!is_before(moment_) || moment_.frame() < keyframe.moment().frame()) load(keyframe);
}

void Playback::seek_tick(std::uint64_t tick, std::uint64_t connection) {
  // A client may run many frames on one tick, so a keyframe that has the tick may be past the first of them.
  const auto is_before = [&](const capture::Moment& moment) {
    const std::pair here(moment.connection(), moment.tick());
    return header().is_clients() ? here < std::pair(connection, tick) : here.second <= tick;
  };
  rewind(is_before);
  while (moment_.connection() < connection && next() != nullptr) {
  }
  while (!is_between_frames_ || moment_.tick() < tick) {
    const capture::Record* record = peek();
    if (record == nullptr || record->has_left() || is_after(*record, tick)) return;
    next();
  }
}

void Playback::seek_frame(std::uint64_t frame) {
  rewind([&](const capture::Moment& moment) { return moment.frame() < frame; });
  while (moment_.frame() < frame && next() != nullptr) {
  }
}

void Playback::seek_time(std::int64_t time) {
  rewind([&](const capture::Moment& moment) { return moment.time() < time; });
  while ((!is_between_frames_ || moment_.time() < time) && next() != nullptr) {
  }
}

std::uint64_t Playback::upcoming_tick() const { return has_peeked_ ? tick_of(record_) : 0; }

bool Playback::is_after(const capture::Record& record, std::uint64_t tick) { return tick_of(record) > tick; }

std::optional<std::string_view> Playback::read_on() {
  try {
    return reader_.next();
  } catch (const CaptureError& damage) {
    std::string message = std::string(damage.what()) + "; it is sound up to tick " + std::to_string(moment_.tick());
    if (const capture::Index::Entry* later = reader_.next_keyframe()) {
      message += ", and has a keyframe again before tick " + std::to_string(later->moment().tick() + 1);
    }
    throw CaptureError(damage.error().code, message);
  }
}

void Playback::load(const capture::Index::Entry& keyframe) {
  reader_.go_to(keyframe.offset());
  const std::optional<std::string_view> bytes = reader_.next();
  capture::Record record;
  std::unique_ptr<Recorded> state;
  if (bytes && parse(*bytes, record) && record.has_keyframe())
    state = Recorded::load(header(), model_, record.keyframe());
  if (!state) reader_.refuse("it does not start with a sound keyframe");
  state_ = std::move(state);
  moment_ = record.keyframe().moment();
  is_between_frames_ = true;
  has_peeked_ = false;
}

}  // namespace mayfly::detail
