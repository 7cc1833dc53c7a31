#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "json/json_codec.h"
#include "opening.h"
#include "schema/row_codec.h"

namespace mayfly::tool {
namespace {

using detail::Json;

Json describe_entity(const detail::JsonCodec& codec, const detail::Replica& replica, std::uint64_t entity) {
  std::vector<detail::RowRef> rows = replica.rows_of(entity).to_vector();
  std::ranges::sort(rows);
  detail::JsonMembers components;
  for (const detail::RowRef row : rows) {
    const detail::ComponentType& type = replica.type(row);
    Result<Json> value = codec.write(type, encode_row(type, replica.view(row)));
    if (!value) {
      throw detail::CaptureError(value.error().code,
                                 "entity " + std::to_string(entity) + ": " + type.name + ": " + value.error().message);
    }
    components.emplace_back(type.name, std::move(*value));
  }
  return {{"id", entity}, {"components", detail::object_of(std::move(components))}};
}

void warn_of_datagrams(detail::ClientPlayback& client_playback, const Terminal& terminal) {
  if (client_playback.server() == nullptr || client_playback.connection() == nullptr) return;
  const detail::RecordedView& view = client_playback.server()->find(client_playback.connection()->client())->view;
  const auto count = std::ranges::count_if(view.states(), [](const auto& row) { return row.second.is_unconfirmed; });
  if (count == 0) return;
  terminal.warn("the client was last sent " + std::to_string(count) +
                " of its components in datagrams; only its own capture says which of those arrived");
}

}  // namespace

void print_state(const Excerpt& excerpt, const Terminal& terminal) {
  const auto playback = open_capture(excerpt.file, terminal);
  detail::ClientPlayback client_playback(*playback, excerpt.client, excerpt.to.value_or(UINT64_MAX));
  const std::uint64_t tick = excerpt.to.value_or(client_playback.ticks().last);
  // The first keyframe holds the state just before the first tick.
  if (tick != playback->start().tick())
    require_overlap({excerpt.file, excerpt.client, tick, tick}, client_playback.ticks());
  client_playback.look_at_tick(tick);
  // Apply the datagrams that arrived before the next tick.
  while (playback->header().is_clients() && playback->next_up_to(tick) != nullptr) {
  }
  const std::unique_ptr<detail::RecordedClient> state = client_playback.state();
  if (state->connection() == nullptr) {
    throw detail::CaptureError(ErrorCode::InvalidArgument,
                               "that client was not connected after tick " + std::to_string(tick));
  }
  warn_of_unknown_values(client_playback, terminal);
  warn_of_datagrams(client_playback, terminal);

  const detail::JsonCodec codec(state->connection()->model);
  const detail::Replica& replica = state->replica()->rows();
  std::vector<std::uint64_t> entities;
  for (const auto& [entity, slot] : replica.entities().items()) entities.push_back(entity);
  std::ranges::sort(entities);
  terminal.print(R"({"entities": [)");
  for (const std::uint64_t entity : entities) {
    const std::string line = "  " + detail::to_text(describe_entity(codec, replica, entity));
    if (!terminal.print(entity == entities.back() ? line : line + ",")) return;
  }
  terminal.print("]}");
}

}  // namespace mayfly::tool
