#include "stock_server.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <cmath>
#include <utility>

#include "dynamic/read_file.h"
#include "dynamic/world_file.h"
#include "replica/precision.h"
#include "transport/url.h"

namespace mayfly::stock {
namespace {

/// Any other name could resolve to something else by the time that it is listened on.
bool is_loopback(const std::string& host) {
  in_addr version_4{};
  in6_addr version_6{};
  if (inet_pton(AF_INET, host.c_str(), &version_4) == 1) return ntohl(version_4.s_addr) >> 24U == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &version_6) == 1) return IN6_IS_ADDR_LOOPBACK(&version_6);
  return host == "localhost";
}

}  // namespace

Result<ServerOptions> checked_options(ServerOptions options, bool dev) {
  const Result<detail::Url> url = detail::Url::parse(options.url);
  if (!url) return url.error();
  if (const double rate = options.loop.frames_per_second; std::isnan(rate) || rate < 1 || rate > 1000) {
    return Error{ErrorCode::InvalidArgument, "--tick-rate must be from 1 to 1000"};
  }
  if (!detail::is_position_precision(options.position_precision)) {
    return Error{ErrorCode::InvalidArgument, "--position-precision must be 0, or from 1e-9 to 1e9"};
  }
  if (!dev) return options;
  if (!is_loopback(url->host)) {
    return Error{ErrorCode::InvalidArgument,
                 "--dev lets any client become a worker, so it listens only on loopback, and " + url->host +
                     " is not a loopback address"};
  }
  options.authenticate = grant_what_is_asked;
  return options;
}

Result<Schema> schema_from(const detail::SchemaFiles& files) {
  const auto model = detail::load_schema(files);
  if (!model) return model.error();
  return Schema((*model)->descriptors(), {});
}

Result<> load_world(const std::string& path, const Schema& schema, double position_precision, World& world) {
  const Result<std::string> text = detail::read_file(path);
  if (!text) return text.error();
  const detail::JsonCodec codec(detail::SchemaAccess::model(schema)->with_position_precision(position_precision));
  return read_world(codec, path, *text, [&world](std::uint64_t id, detail::ComponentBytes components) -> Result<> {
    const Result<Entity> entity = world.spawn_from({std::move(components)}, EntityId{id});
    if (!entity) return entity.error();
    return {};
  });
}

}  // namespace mayfly::stock
