// Capture files, which are read through, sought in, and replayed by a client.

#include "capture/capture_error.h"
#include "capture/playback.h"
#include "capture/records.h"
#include "client/client_access.h"
#include "fuzz/fuzz.h"
#include "fuzz/stage.h"
#include "net/network.h"
#include "schema/model.h"
#include "support/scratch_folder.h"

namespace mayfly::fuzz {
namespace {

/// The first byte of an input. Checksums keep mutations of a whole file from getting far, so the other forms are
/// records, which are given a good header and good frames.
enum Form : std::uint8_t { File, ServersRecords, ClientsRecords, FormCount };

constexpr const char* path = "input.mayfly";

const test::ScratchFolder& folder() {
  static const test::ScratchFolder made;
  return made;
}

std::string file_of(Form form, std::string_view input) {
  static detail::ChunkPacker packer;
  capture::Header header;
  header.set_version(detail::capture_version);
  header.set_is_clients(form == ClientsRecords);
  header.set_descriptors(detail::SchemaAccess::model(game::schema())->descriptors());
  header.set_frames_per_second(50);
  header.set_position_precision(0.01);
  std::string content;
  detail::append_record(content, capture::Record::kHeader, header);
  std::string file = detail::capture_lead();
  for (const std::string_view record : parts_of(input)) {
    if (record.empty()) continue;
    if (detail::is_keyframe(record)) file += packer.pack(std::exchange(content, {}));
    // A field's encoding, less its tag, is a length and the bytes.
    std::string field;
    detail::append_field(field, 1, record);
    content += field.substr(1);
  }
  return file + packer.pack(content);
}

void read_through() {
  detail::Playback playback(path);
  while (playback.next() != nullptr) {
  }
  playback.seek_frame(playback.moment().frame() / 2);
  capture::Keyframe keyframe;
  playback.state().save(keyframe);
}

void replay(const std::string& as) {
  static testing::Rig rig(game::schema(), quiet_server());
  Client client =
      detail::ClientAccess::make(game::schema(), {.replay_as = as, .logger = Log::silent()}, detail::add_machine(rig));
  if (!client.connect(std::string("replay://") + path)) return;
  for (int frame = 0; frame < 16 && client.replay() != nullptr; ++frame) {
    if (frame == 9) client.replay()->seek(4);
    testing::Rig::frame(client, play);
  }
}

}  // namespace

std::vector<std::string> examples() {
  folder();
  {
    const auto capturing = [](const char* file) {
      return CaptureOptions{.file = file, .keyframe_period = std::chrono::milliseconds{100}};
    };
    ServerOptions options = quiet_server();
    options.capture = capturing("server");
    testing::Rig rig(game::schema(), options);
    Client& client = rig.join({.join_payload = "ann", .capture = capturing("client")});
    for (int frame = 0; frame < 8; ++frame) {
      if (frame == 1) rig.server().set_interest(rig.connection_of(client), {{.max_rate = 5}});
      if (frame == 6) rig.server().set_interest(rig.connection_of(client), {{.constraint = {.sphere = Sphere{5}}}});
      direct(rig.server().world(), rig.connection_of(client), frame);
      play(client.world());
      client.capture().mark("here");
      rig.tick();
    }
  }
  std::vector<std::string> made;
  for (const auto& [name, form] : {std::pair("server", ServersRecords), {"client", ClientsRecords}}) {
    made.push_back(static_cast<char>(File) + test::ScratchFolder::read(name));
    std::string& records = made.emplace_back(1, static_cast<char>(form));
    for (detail::CaptureReader reader(name); const auto record = reader.next();)
      records += std::string(*record) + std::string(separator);
  }
  return made;
}

void try_input(std::string_view input) {
  const auto form = static_cast<Form>(take_byte(input) % FormCount);
  folder().write(path, form == File ? std::string(input) : file_of(form, input));
  try {
    read_through();
  } catch (const detail::CaptureError& refusal) {
    require(!refusal.error().message.empty(), "a refusal says why");
  }
  replay("");
  if (form == ServersRecords) replay("ann");
}

}  // namespace mayfly::fuzz
