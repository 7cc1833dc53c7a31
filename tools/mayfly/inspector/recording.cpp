#include "recording.h"

#include <algorithm>
#include <utility>

#include "capture/recorded_client.h"

namespace mayfly::tool {

Recording::Recording(detail::CaptureReader file, std::string_view client) : file_(std::move(file)) {
  detail::Playback playback(file_);
  double claimed_rate = file_.header().frames_per_second();
  if (is_clients()) {
    connection_ = playback.connection(client, UINT64_MAX).number();
    playback.seek_tick(0, connection_);
    const auto* joined = static_cast<detail::RecordedClient&>(playback.state()).connection();
    if (joined == nullptr) playback.file().refuse("a connection of the index is not there");
    codec_.emplace(joined->model);
    claimed_rate = joined->joined.ticks_per_second();
  } else if (client.empty()) {
    codec_.emplace(playback.model()->with_position_precision(file_.header().position_precision()));
  } else {
    throw detail::CaptureError(ErrorCode::InvalidArgument,
                               "--client is for a client's own capture; pick a server's client in the page");
  }
  input_types_ = InputTypes(model());
  ticks_per_second_ = claimed_rate > 0 ? std::clamp(claimed_rate, 1e-3, 1e4) : 1;
  names_[0] = is_clients() ? "another peer" : "server";
  if (const std::uint32_t server = file_.header().server(); server != 0) names_[0] += " " + std::to_string(server);
  read_index();
}

bool Recording::grow() {
  if (!file_.grow()) return false;
  read_index();
  return true;
}

const capture::Index::Entry& Recording::keyframe_before(std::uint64_t tick) const {
  const auto& keyframes = file_.index().keyframes();
  const auto is_before = [&](const capture::Index::Entry& keyframe) {
    return std::pair(keyframe.moment().connection(), keyframe.moment().tick()) < std::pair(connection_, tick);
  };
  return *(std::partition_point(keyframes.begin() + 1, keyframes.end(), is_before) - 1);
}

std::uint64_t Recording::keyframe_after(std::uint64_t tick) const {
  for (const capture::Index::Entry& keyframe : file_.index().keyframes()) {
    const capture::Moment& moment = keyframe.moment();
    if (moment.connection() == connection_ && moment.tick() > tick) return moment.tick();
  }
  return UINT64_MAX;
}

std::string Recording::name_of(std::uint64_t peer) const {
  if (const auto found = names_.find(peer); found != names_.end()) return found->second;
  if (file_.header().server() == 0) return "(unknown)";
  const std::string server = "server " + std::to_string(detail::server_of(detail::PeerId{peer}));
  return detail::is_other_server(detail::PeerId{peer}) ? server : "a client of " + server;
}

std::string Recording::component_name(std::uint32_t id) const {
  const detail::ComponentType* type = model().find_component(id);
  return type != nullptr ? type->name : "(unknown)";
}

void Recording::read_index() {
  if (!is_clients()) ticks_ = detail::ticks_of(file_.index());
  for (const capture::Index::Connection& connection : file_.index().connections()) {
    if (!is_clients()) {
      names_.try_emplace(connection.client(), connection.name());
    } else if (connection.number() == connection_) {
      ticks_ = {std::min(connection.first_tick(), connection.last_tick()), connection.last_tick()};
      names_[recording_client] = connection.name();
    }
  }
}

}  // namespace mayfly::tool
