// All that a server can send, its schema included, to a client whose game reads and writes what it is given.

#include "client/client_access.h"
#include "fuzz/fuzz.h"
#include "fuzz/stage.h"
#include "protocol/client_replica.h"
#include "protocol/datagram.h"
#include "schema/model.h"
#include "support/framed.h"
#include "support/raw_client.h"

namespace mayfly::fuzz {
namespace {

using detail::MessageKind;

/// The first byte of an input says what its parts are.
enum Form : std::uint8_t { Ticks, SchemaAndTicks, Bytes, TicksAndDatagrams, FormCount };

std::string welcome_with(std::string_view descriptors) {
  wire::Welcome welcome;
  welcome.set_protocol_version(detail::protocol_version);
  welcome.set_descriptors(std::string(descriptors));
  welcome.set_position_precision(0.01);
  welcome.set_resume_key("key");
  return welcome.SerializeAsString();
}

const std::string& own_descriptors() { return detail::SchemaAccess::model(game::schema())->descriptors(); }

/// It has the first row of each component of the lane.
std::string datagram_at(std::uint64_t tick) {
  std::string made;
  const detail::DatagramEncoder::Send send = [&made](std::string_view datagram) { made = datagram; };
  detail::DatagramEncoder encoder;
  encoder.begin(tick, 50, send);
  for (const detail::ComponentType& type : detail::SchemaAccess::model(game::schema())->components()) {
    detail::Table table(type);
    table.occupy(0, {.entity = 1});
    std::ranges::fill(table.columns(0), tick % 2);
    const detail::DatagramRow row{0, 0, static_cast<std::uint32_t>(tick - 1)};
    if (type.is_latest) encoder.add(table, {&row, 1}, nullptr);
  }
  encoder.finish();
  return made;
}

}  // namespace

std::vector<std::string> examples() {
  std::vector<std::string> made;
  for (const std::size_t budget : {0, 40}) {
    ServerOptions options = quiet_server();
    options.bytes_per_tick = budget;
    testing::Rig rig(game::schema(), options);
    RawClient client(rig);
    const Entity connection = client.join("ann");
    for (int frame = 0; frame < 6; ++frame) {
      direct(rig.server().world(), connection, frame);
      if (frame == 4) client.send(health_write({4}, client.epoch(), 3));
      client.tick();
    }
    std::string parts;
    std::string bytes = std::string(detail::preamble) + framed(MessageKind::Welcome, welcome_with({}));
    for (const wire::Tick& tick : client.ticks) parts += tick.SerializeAsString() + std::string(separator);
    bytes += framed(MessageKind::Tick, client.ticks[0].SerializeAsString()) + framed(MessageKind::Heartbeat, {});
    made.push_back(static_cast<char>(Ticks) + parts);
    std::string& mixed = made.emplace_back(1, static_cast<char>(TicksAndDatagrams));
    for (const wire::Tick& tick : client.ticks)
      mixed +=
          tick.SerializeAsString() + std::string(separator) + datagram_at(tick.number() + 3) + std::string(separator);
    made.push_back(static_cast<char>(SchemaAndTicks) + own_descriptors() + std::string(separator) + parts);
    made.push_back(static_cast<char>(Bytes) + bytes + std::string(separator) + std::string(separator) +
                   std::string(detail::preamble) + framed(MessageKind::Resumed, {}));
  }
  return made;
}

void try_input(std::string_view input) {
  static testing::Rig rig(game::schema(), quiet_server());
  const auto form = static_cast<Form>(take_byte(input) % FormCount);
  const std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::shared_ptr<detail::Link> link;
  const auto listener = machine->listen({"tcp", "127.0.0.1", 1}, [&link](const auto& accepted) { link = accepted; });
  Client client = detail::ClientAccess::make(
      game::schema(),
      {.url = "tcp://127.0.0.1:1", .max_list_entries = 500, .max_world_bytes = 1U << 22U, .logger = Log::silent()},
      detail::add_machine(rig));
  require(client.connect().has_value(), "it connects");

  const std::vector<std::string_view> all = parts_of(input);
  std::span parts = std::span(all).first(std::min<std::size_t>(all.size(), 12));
  machine->poll();
  if (form != Bytes) {
    link->output.append(
        std::string(detail::preamble) +
        framed(MessageKind::Welcome, welcome_with(form != SchemaAndTicks ? own_descriptors() : parts[0])));
    parts = parts.subspan(form != SchemaAndTicks ? 0 : 1);
  }
  for (const std::string_view& part : parts) {
    if (form == Bytes && part.empty()) link->abort();
    if (form == TicksAndDatagrams && (&part - parts.data()) % 2 == 1) {
      link->datagram_output.push(part.substr(0, detail::max_datagram_bytes));
    } else {
      link->output.append(form == Bytes ? std::string(part) : framed(MessageKind::Tick, std::string(part)));
    }
    link->flush();
    testing::Rig::frame(client, play);
    machine->poll();
  }
  std::ignore = client.world().checksum();
  client.disconnect();
  testing::Rig::frame(client);
  require(client.world().query<game::Health>().count() == 0, "nothing is left of the world");

  // A bot reads the same ticks without their rows.
  detail::PendingRequests requests;
  detail::ClientReplica bot(detail::SchemaAccess::model(game::schema()), requests,
                            {.is_live = true, .keeps_rows = false, .max_list_entries = 500});
  std::ignore = std::ranges::all_of(parts, [&](std::string_view tick) { return bot.apply(tick, nullptr).has_value(); });
}

}  // namespace mayfly::fuzz
