// What Stage.cs calls, to run a server for the tests.
#include "client/c/staged_rooms.h"
#include "common/schema/random_input.h"
#include "everything.mayfly.h"
#include "game.mayfly.h"
#include "mayfly/inputs.h"
#include "race.mayfly.h"

namespace {

using namespace mayfly;

std::optional<Stage> stage;
std::optional<StagedRooms> rooms;
std::string result;

const char* give(std::string text, int* size) {
  result = std::move(text);
  *size = static_cast<int>(result.size());
  return result.data();
}

void answer_pings() {
  stage->server.scene()
      .on<UpdateFrame>([](const Frame&) {
        for (const auto& [entity, requests] : stage->world.query<CommandRequests<game::Ping>>()) {
          for (const auto& request : requests)
            request.payload.value >= 0 ? request.respond({request.payload.value * 2}) : request.fail("négatif");
        }
      })
      .detach();
}

void take_inputs() {
  stage->server.scene().add_system<InputSystem<race::Press, Position, race::Gun>>(
      stage->server, [](const InputStep& step, const race::Press& press, Position& position, race::Gun& gun) {
        position.x += press.run * step.dt().count();
        if (!press.blink) return;
        --gun.ammunition;
        step.spawn(race::Shell{7}, position);
      });
}

}  // namespace

extern "C" {

/// Returns the URL.
const char* stage_open(const char* name, int* size) {
  const std::string_view kind = name;
  stage.emplace(kind == "race" ? race::schema() : kind == "everything" ? everything::schema() : game::schema());
  if (kind == "game") answer_pings();
  if (kind == "race") take_inputs();
  return give(kind == "rooms" ? rooms.emplace(*stage, game::schema()).url() : stage->server.url(), size);
}

void stage_close() {
  rooms.reset();
  stage.reset();
}

void stage_tick() {
  stage->rig.tick();
  if (rooms) rooms->step();
}

std::uint64_t stage_checksum() { return stage->world.checksum(); }

void stage_cut_newest_client() { stage->newest_machine->cut(); }

/// An everything.Everything, which for an odd seed has had some accidents.
const char* stage_random_value(std::uint32_t seed, int* size) {
  test::Random random(seed);
  const std::string bytes = test::random_everything(random);
  return give(seed % 2 == 0 ? bytes : random.mutate(bytes), size);
}

/// As the generated C++ decodes and encodes it, or null if it is malformed.
const char* stage_rewrite(const char* bytes, int given_size, int* size) {
  const auto value = decode<everything::Everything>({bytes, static_cast<std::size_t>(given_size)});
  return value ? give(encode(*value).value(), size) : nullptr;
}
}
