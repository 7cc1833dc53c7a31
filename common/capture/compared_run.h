#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "mayfly/capture/difference.h"
#include "recorded_server.h"
#include "tick_digest.h"
#include "value_comparer.h"

// Helpers shared by the tick comparers.
namespace mayfly::detail {

/// One of two runs, at the tick that is being compared.
struct ComparedRun {
  ClientReplica& replica;
  TickDigest& digest;
  /// Whether the replica's last tick is the one being compared.
  bool has_tick = true;
  /// The server deferred some updates, so only the values in this tick are certain to be current.
  bool is_owed = false;
  // These are null unless the run is a server's whole world.
  const RecordedServer* server = nullptr;
  const capture::ServerTick* server_tick = nullptr;
};

inline Difference only_one_has(bool is_first, std::uint64_t entity, std::string type = {}) {
  return {0, entity, std::move(type), {}, is_first ? "present" : "absent", is_first ? "absent" : "present"};
}

inline std::optional<Difference> in_field(std::uint64_t entity, const std::string& type,
                                          std::optional<ValueComparer::Mismatch> mismatch) {
  constexpr std::size_t longest = 200;
  if (!mismatch) return std::nullopt;
  const auto shorten = [](const std::string& text) {
    return text.size() > longest ? text.substr(0, longest) + "..." : text;
  };
  return Difference{0, entity, type, mismatch->field, shorten(mismatch->first), shorten(mismatch->second)};
}

inline const SchemaModel& model_in(const ComparedRun& side) { return side.replica.rows().model(); }

/// The indexes of the tick's events whose types are in both schemas.
inline std::vector<int> shared_events(const ComparedRun& side, const ComparedRun& other) {
  std::vector<int> events;
  for (int index = 0; side.has_tick && index < side.replica.message().events_size(); ++index) {
    const wire::Event& event = side.replica.message().events(index);
    const auto knows = [&](const ComparedRun& who) {
      return model_in(who).find_event(event.component(), event.event()) != nullptr;
    };
    if (knows(side) && knows(other)) events.push_back(index);
  }
  return events;
}

inline const EventType& type_in(const ComparedRun& side, const wire::Event& event) {
  return *model_in(side).find_event(event.component(), event.event());
}

inline auto key_of(const wire::Event& event) { return std::tuple(event.entity(), event.component(), event.event()); }
inline auto key_of(const capture::Call& call) { return std::tuple(call.entity(), call.component(), call.command()); }

inline auto key_of(const RecordedServer::AnsweredCall& answered) { return key_of(answered.call); }

/// Compares two lists item by item. `missing(is_first, item)` describes an item that only one list has.
template <class Item, class Missing, class Compare>
std::optional<Difference> compare_lists(const std::vector<Item>& first, const std::vector<Item>& second,
                                        Missing missing, Compare compare) {
  for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
    if (index >= first.size() || index >= second.size() || key_of(*first[index]) != key_of(*second[index])) {
      const bool is_first = first.size() >= second.size();
      return missing(is_first, *(is_first ? first : second)[index]);
    }
    if (std::optional<Difference> found = compare(*first[index], *second[index])) return found;
  }
  return std::nullopt;
}

}  // namespace mayfly::detail
