#include "turnover.h"

#include <bench.mayfly.h>

#include <algorithm>
#include <string>

#include "process.h"

namespace bench {
namespace {

using mayfly::Position;

constexpr std::size_t population = 40;

void answer_requests(mayfly::World& world) {
  for (auto [entity, requests] : world.query<mayfly::CommandRequests<Reward>>()) {
    for (const auto& request : requests) request.respond(request.payload);
  }
}

}  // namespace

Turnover::Turnover(const mayfly::Schema& schema) : rig_(schema), anchor_(world().spawn(Position{})) {
  for (mayfly::Client*& client : clients_) {
    client = &rig_.join();
    connections_.push_back(rig_.connection_of(*client));
    systems_.push_back(client->scene().on<mayfly::UpdateFrame>(
        [this, client](const mayfly::UpdateFrame& /*frame*/) { run_client(client->world()); }));
  }
  connections_.push_back(world().connection());
  const mayfly::Sphere near{.radius = 60, .relative = true};
  rig_.server().set_interest(connections_[1], {{.constraint = {.sphere = near}}}, anchor_);
  systems_.push_back(
      rig_.server().scene().on<mayfly::UpdateFrame>([this](const mayfly::UpdateFrame& /*frame*/) { run_server(); }));
}

double Turnover::play(int frames) {
  const double started = thread_cpu_ms();
  rig_.tick(frames);
  return (thread_cpu_ms() - started) * 1e3 / frames;
}

bool Turnover::verify() {
  systems_.clear();
  rig_.tick(10);
  return std::min({events_, rewards_, handovers_}) > frame_ / 2 &&
         std::ranges::all_of(clients_, [this](mayfly::Client* client) { return rig_.differences(*client).empty(); });
}

void Turnover::run_server() {
  mayfly::World& world = this->world();
  answer_requests(world);
  // The action keeps moving along x, so that the spatial index always gets new cells.
  const auto here = static_cast<double>(++frame_) * 3;
  world.write<Position>(anchor_).x = here;
  alive_.push_back(world.spawn(Position{.x = here}, Unit{.name = "e" + std::to_string(frame_)}, Score{}));
  for (const mayfly::Entity entity : alive_) world.write<Position>(entity).z += 0.25;
  world.emit(alive_.back(), Struck{1});
  if (alive_.size() <= population) return;

  const auto holder = [this](std::int64_t turn) { return connections_[(frame_ + turn) % std::ssize(connections_)]; };
  world.assign_authority<Score>(alive_[population - 1], holder(0));
  world.assign_authority<Score>(alive_[population / 2], holder(1));
  world.add(alive_[population - 2], Purse{.coins = {{std::to_string(frame_), 1}}});
  world.remove<Purse>(alive_[population - 8]);
  world.destroy(alive_.front());
  alive_.pop_front();
}

void Turnover::run_client(mayfly::World& world) {
  answer_requests(world);
  for (auto [entity, score] : world.query<mayfly::Write<Score>>()) ++score.points;
  for (auto [entity, added] : world.query<mayfly::ComponentAdded<Purse>>()) world.request<Reward>(entity, {1});
  for (auto [entity, events] : world.query<mayfly::ReceivedEvents<Struck>>()) events_ += std::ssize(events);
  for (auto [entity, changes] : world.query<mayfly::AuthorityChanges<Score>>()) handovers_ += std::ssize(changes);
  for (auto [entity, responses] : world.query<mayfly::CommandResponses<Reward>>()) {
    rewards_ += std::ranges::count(responses, mayfly::CommandStatus::Success, &mayfly::CommandResponse<Reward>::status);
  }
}

}  // namespace bench
