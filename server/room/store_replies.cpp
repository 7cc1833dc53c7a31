#include "store_replies.h"

#include <utility>

#include "protocol/wire_enums.h"
#include "tick_processor.h"

namespace mayfly::detail {

void to_capture(std::uint64_t id, const EntityTemplate& values, capture::SavedEntity& saved) {
  saved.set_id(id);
  saved.set_values(mayfly::encode(values).value());
}

Result<SavedEntity> from_capture(const capture::SavedEntity& saved) {
  Result<EntityTemplate> values = mayfly::decode<EntityTemplate>(saved.values());
  if (!values) return values.error();
  return SavedEntity{saved.id(), std::move(*values)};
}

Result<std::vector<std::uint64_t>> apply_store_reply(TickProcessor& processor, const capture::StoreReply& reply) {
  const Error misfit{ErrorCode::Malformed, "an answer of the store does not fit the server"};
  Router& router = processor.router();
  WorldHost& host = processor.world_host();
  if (capture::StoreAnswers* answers = processor.recorder().store_answers()) *answers->add_replies() = reply;
  if (!is_wire_status(reply.status())) return misfit;
  if (reply.gives_up() != 0) {
    processor.give_up_entity(reply.gives_up(), reply.wanted_by());
    return std::vector<std::uint64_t>();
  }
  if (reply.login() != 0) {
    const Error failure{ErrorCode::Unavailable, reply.failure()};
    host.logins().end_wait(PeerId{reply.login()}, reply.status() != 0 ? std::optional(failure) : std::nullopt);
    return std::vector<std::uint64_t>();
  }
  if (const auto status = static_cast<CommandStatus>(reply.status());
      reply.releases() || status != CommandStatus::Success) {
    reply.releases() ? router.release(reply.route()) : router.conclude(reply.route(), {status, reply.failure()});
    return std::vector<std::uint64_t>();
  }

  std::vector<SavedEntity> entities;
  for (const capture::SavedEntity& saved : reply.entities()) {
    Result<SavedEntity> entity = from_capture(saved);
    if (!entity || !host.can_decode_saved(entity->values) || (entity->id == 0) != (reply.entity() == 0)) return misfit;
    entities.push_back(std::move(*entity));
  }
  std::uint64_t id = reply.entity();
  std::vector<std::uint64_t> loaded;
  if (id != 0) {
    loaded = host.create_saved(std::move(entities));
  } else if (const Result<std::uint64_t> created =
                 entities.empty() ? misfit : host.create_entity(entities.back().values, 0)) {
    id = *created;
  } else {
    router.conclude(reply.route(), {CommandStatus::ApplicationError, created.error().message});
    return loaded;
  }
  const PeerId client{reply.tied_to()};
  if (client != PeerId::Server && processor.peers().contains(client) && processor.replica().slot_of(id))
    host.add_tie(id, client);
  router.conclude(reply.route(), {CommandStatus::Success, mayfly::encode(EntityId{id}).value()});
  return loaded;
}

}  // namespace mayfly::detail
