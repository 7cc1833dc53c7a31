#include "recorded.h"

#include <utility>

#include "protocol/precision.h"
#include "recorded_client.h"
#include "recorded_server.h"

namespace mayfly::detail {

std::unique_ptr<Recorded> Recorded::load(const capture::Header& header, std::shared_ptr<const SchemaModel> model,
                                         const capture::Keyframe& keyframe) {
  if (header.is_clients()) {
    auto client = std::make_unique<RecordedClient>(std::move(model));
    return client->load(keyframe) ? std::move(client) : nullptr;
  }
  if (!is_position_precision(header.position_precision())) return nullptr;
  auto server = std::make_unique<RecordedServer>(model->with_position_precision(header.position_precision()));
  return server->load(keyframe) ? std::move(server) : nullptr;
}

}  // namespace mayfly::detail
