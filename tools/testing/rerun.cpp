#include "mayfly/rerun.h"

#include <cmath>
#include <utility>

#include "base/printable.h"
#include "capture/schema_check.h"
#include "log/logger.h"
#include "protocol/room_messages.h"
#include "rerun_driver.h"

namespace mayfly::testing {
namespace {

using detail::CaptureError;

void check(const detail::Playback& playback, const detail::SchemaModel& model) {
  const std::string& name = playback.file().name();
  if (playback.header().is_clients()) {
    throw CaptureError(ErrorCode::InvalidArgument, name + " is a client's capture, and a re-run needs the server's");
  }
  if (playback.header().server() != 0) {
    throw CaptureError(ErrorCode::InvalidArgument,
                       name + " is from one of a world's servers, and a re-run would need what the others sent it");
  }
  if (playback.start().tick() != 0) {
    throw CaptureError(
        ErrorCode::InvalidArgument,
        name + " starts at tick " + std::to_string(playback.ticks().first) +
            ", and a re-run needs a capture from start-up: what systems keep to themselves is in no file");
  }
  if (const double rate = playback.header().frames_per_second(); !std::isfinite(rate) || rate <= 0) {
    throw CaptureError(ErrorCode::Malformed, name + " has no tick rate");
  }
  require_compatible(*playback.model(), model, name);
}

ServerOptions as_recorded(ServerOptions options, const capture::Header& header) {
  options.loop.frames_per_second = header.frames_per_second();
  options.position_precision = header.position_precision();
  options.seed = header.seed();
  options.capture = {};
  if (wire::RoomInfo room; !header.room().empty() && room.ParseFromString(header.room()))
    options.room = detail::from_wire(room);
  // No real client connects, and the machine that runs a test does not have the server's keys.
  options.url = ServerOptions{}.url;
  options.tls = {};
  options.tokens = {};
  options.link_conditions = {};
  options.logger = detail::logger_or_default(options.logger, spdlog::level::warn);
  return options;
}

Result<RerunReport> run(const std::string& file, const Schema& schema, const SetUpServer& set_up,
                        ServerOptions options) {
  detail::Playback playback(file);
  const capture::Header& header = playback.header();
  const std::shared_ptr<const detail::SchemaModel>& model = detail::SchemaAccess::model(schema);
  check(playback, *model);
  options = as_recorded(std::move(options), header);
  if (!playback.file().warning().empty()) options.logger->warn("{}", playback.file().warning());

  detail::RerunDriver driver(playback, model->with_position_precision(header.position_precision()));
  Server server = detail::ServerAccess::make(schema, std::move(options), driver.make_network());
  detail::ServerAccess::set_driver(server, driver);
  driver.attach_store(detail::ServerAccess::processor(server));
  std::map<std::string, std::string> settings;
  for (const capture::Header::Setting& setting : header.settings()) settings[setting.key()] = setting.value();
  set_up(server, settings);
  if (const Result<> listening = server.listen(); !listening) return listening.error();

  while (const capture::ServerTick* tick = driver.upcoming()) {
    const std::uint64_t number = tick->number();
    if (tick->cause() == capture::ServerTick::CLOSING) {
      if (const Result<> listening = server.listen(); !listening) return listening.error();
      server.close();
    } else {
      server.scene().loop().resume();
      server.step();
    }
    if (playback.moment().tick() < number) return Error{ErrorCode::InvalidArgument, "the server did not run a tick"};
  }
  return RerunReport{playback.moment().tick(), driver.difference()};
}

}  // namespace

Result<RerunReport> rerun(const std::string& file, const Schema& schema, const SetUpServer& set_up,
                          ServerOptions options) {
  try {
    return run(file, schema, set_up, std::move(options));
  } catch (const CaptureError& failure) {
    return failure.error();
  }
}

}  // namespace mayfly::testing
