#include "playhead.h"

#include <algorithm>
#include <utility>

#include "capture/view_encoder.h"

namespace mayfly::tool {

void Playhead::set_client(std::uint64_t client) {
  if (!recording_.is_clients() && std::exchange(client_, client) != client) view_.reset();
}

void Playhead::seek(std::uint64_t tick) {
  const bool was_valid = std::exchange(is_valid_, false);
  if (!was_valid) playback_.emplace(recording_.file());
  // In a client's capture, a seek to the current tick would restart from a keyframe.
  if (!was_valid || this->tick() != tick) {
    view_.reset();
    playback_->seek_tick(tick, recording_.connection());
  }
  if (playback_->state().replica() == nullptr) playback_->file().refuse("a connection of the index is not there");
  if (client_ != 0 && !view_) load_view();
  while (play_up_to(tick) != nullptr) {
  }
}

const capture::Record* Playhead::play_up_to(std::uint64_t tick, const detail::ChangeHandler& handle) {
  is_valid_ = false;
  const capture::Record* record = playback_->peek_up_to(tick);
  if (record != nullptr) {
    const bool changes_view = view_ && record->has_server_tick();
    record = changes_view ? play_for_client(record->server_tick(), handle) : playback_->next(handle);
  }
  is_valid_ = true;
  return record;
}

const detail::RecordedServer::Client* Playhead::find_client(std::uint64_t number) {
  if (recording_.is_clients()) return nullptr;
  return static_cast<detail::RecordedServer&>(playback_->state()).find(number);
}

void Playhead::load_view() {
  view_.emplace(world().shared_model(), no_requests_);
  const detail::RecordedServer::Client* client = find_client(client_);
  if (client != nullptr && !view_->load(encode_view(world(), client->view), client->synchronized))
    playback_->file().refuse("a client's state is not sound");
}

const capture::Record* Playhead::play_for_client(const capture::ServerTick& tick, const detail::ChangeHandler& handle) {
  const capture::ClientTick* news = detail::client_tick_of(tick, client_);
  if (news == nullptr) return playback_->next();
  if (std::ranges::count(tick.left(), client_, &capture::Left::client) != 0) {
    const capture::Record* record = playback_->next();
    load_view();
    return record;
  }
  detail::ViewEncoder encoder(static_cast<detail::RecordedServer&>(playback_->state()), *news);
  return playback_->next([&](const detail::ChangeSet& changes) {
    const Result<> encoded = encoder.encode(changes);
    return encoded ? view_->apply(encoder.tick(), handle) : encoded;
  });
}

}  // namespace mayfly::tool
