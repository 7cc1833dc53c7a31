#include "report.h"

#include <sstream>

#include "rules.h"

namespace arena {
namespace {

template <template <class> class Reactive, class... Types>
std::size_t count(const mayfly::World& world) {
  return (... + world.query<Reactive<Types>>().count());
}

template <template <class> class Reactive>
std::size_t count_for_components(const mayfly::World& world) {
  return count<Reactive, mayfly::Position, Health, Player, Steering, Weapon, Wall, Flag, Tracer, Npc, Match>(world);
}

}  // namespace

void Report::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  counts_["ReceivedUpdates"] += count_for_components<mayfly::ReceivedUpdates>(world);
  counts_["ReceivedEvents"] += count<mayfly::ReceivedEvents, Damaged>(world);
  counts_["AuthorityChanges"] += count_for_components<mayfly::AuthorityChanges>(world);
  counts_["CommandRequests"] += count<mayfly::CommandRequests, Snatch>(world);
  counts_["CommandResponses"] += count<mayfly::CommandResponses, Snatch>(world);
  counts_["ComponentAdded"] += count_for_components<mayfly::ComponentAdded>(world);
  counts_["ComponentRemoved"] += count_for_components<mayfly::ComponentRemoved>(world);
  counts_["EntityAdded"] += world.query<mayfly::EntityAdded>().count();
  counts_["EntityRemoved"] += world.query<mayfly::EntityRemoved>().count();
  counts_["Connected"] += world.query<mayfly::Connected>().count();
  counts_["Disconnected"] += world.query<mayfly::Disconnected>().count();

  if (phase_of(world) != Match::Phase::OVER) return;
  final_state_ = world.checksum();
  client_.disconnect();
}

std::string Report::text() const {
  std::ostringstream text;
  for (const auto& [name, count] : counts_) text << "saw " << name << ' ' << count << '\n';
  if (final_state_) text << "state " << std::hex << *final_state_ << '\n';
  return text.str();
}

}  // namespace arena
