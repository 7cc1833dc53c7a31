#include "replicator.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/then.h"
#include "query_check.h"

namespace mayfly::detail {

Replicator::Replicator(Registry& registry, Entity connection)
    : registry_(registry),
      connection_(connection),
      queues_(registry),
      projection_(queues_, channels_),
      groups_(log_, channels_, outgoing_requests_),
      outbox_(std::make_shared<Outbox>()),
      connected_(queues_),
      synchronized_(queues_),
      disconnected_(queues_) {}

void Replicator::open(const Schema& schema, PendingRequests& requests, std::function<TimePoint()> now, Host* host) {
  channels_.open(schema, queues_, log_);
  outgoing_requests_.bind(requests);
  own_model_ = SchemaAccess::model(schema);
  now_ = std::move(now);
  host_ = host;
}

void Replicator::receive_authority(RowRef row, Authority authority, std::uint64_t epoch) {
  projection_.set_authority(row, authority);
  if (authority == Authority::LossImminent) handovers_.push_back({row, epoch, false});
}

bool Replicator::receive_event(const wire::Event& event) {
  const Entity entity = projection_.entity_with(event.entity());
  EventChannel* channel = channels_.event(event.component(), event.event());
  return entity && (channel == nullptr || channel->post(entity, event.payload(), projection_.tick()));
}

void Replicator::receive_request(const wire::Request& request, std::shared_ptr<const Identity> caller,
                                 Entity connection) {
  newest_route_ = std::max(newest_route_, request.id());
  requests_.push_back({request, std::move(caller), connection});
}

std::uint32_t Replicator::enter_system(std::uint32_t system) {
  if (host_ != nullptr) host_->set_author(system);
  outbox_->system = system;
  return std::exchange(log_.system, system);
}

void Replicator::emit(RowRef row, const TypeKey& type, std::string payload, const EmitOptions& options) {
  const Channels::Entry& entry = channels_.of(type);
  const RowInfo& info = projection_.replica()->info(row);
  wire::Emission& emission = *outbox_->frame.add_emissions();
  emission.set_epoch(info.epoch);
  emission.set_group(outbox_->open_group);
  emission.set_echo(options.echo);
  for (const std::string& attribute : options.audience) emission.add_audience(attribute);
  if (options.audience.is_set() && options.audience.empty()) emission.add_audience(std::string(nobody));

  wire::Event& event = *emission.mutable_event();
  event.set_entity(info.entity);
  event.set_component(entry.component_id);
  event.set_event(entry.id);
  event.set_payload(std::move(payload));
}

RequestId Replicator::request(EntityId target, const TypeKey& type, std::shared_ptr<void> payload,
                              const RequestOptions& options) {
  using std::chrono::milliseconds;
  constexpr Duration longest_timeout = milliseconds{std::numeric_limits<std::uint32_t>::max()};
  if (options.timeout <= Duration::zero()) misuse({"a request's timeout must be positive"});
  const Duration timeout = std::min(options.timeout, longest_timeout);

  const Channels::Entry& entry = channels_.of(type);
  auto& channel = static_cast<CommandChannel&>(*entry.channel);
  std::string bytes = channel.encode_request(payload.get());
  const RequestId id = outgoing_requests_.open(channel, std::move(payload),
                                               {target.value, entry.component_id, entry.id}, options, timeout);
  if (now_) outgoing_requests_.start_clocks(now_());

  wire::Request& request = *outbox_->frame.add_requests();
  request.set_id(static_cast<std::uint64_t>(id));
  request.set_entity(target.value);
  request.set_component(entry.component_id);
  request.set_command(entry.id);
  request.set_payload(std::move(bytes));
  request.set_group(outbox_->open_group);
  request.set_timeout_ms(static_cast<std::uint32_t>(std::chrono::ceil<milliseconds>(timeout).count()));
  return id;
}

void Replicator::atomically(const std::function<bool()>& changes) {
  begin_group();
  bool stands = false;
  run_then([&] { stands = changes(); }, [&] { std::ignore = end_group(stands); });
}

Result<> Replicator::end_group(bool stands) {
  std::optional<GroupFailure> failure;
  std::vector<std::uint64_t> answered;
  bool has_passed = false;
  run_then(
      [&] {
        const auto& answers = outbox_->frame.answers();
        const int first_answer = groups_.first_answer();
        if (stands && groups_.depth() == 1) failure = check_group(first_answer);
        for (int index = first_answer; failure && index < answers.size(); ++index)
          answered.push_back(answers[index].id());
        has_passed = stands && !failure;
      },
      [&] { groups_.end(*outbox_, has_passed); });
  for (const std::uint64_t route : answered) outbox_->answer(route, failure->status, failure->message);
  return failure ? Error{ErrorCode::InvalidArgument, failure->message} : Result<>();
}

auto Replicator::check_group(int first_answer) -> std::optional<GroupFailure> {
  // A client's answers are checked when they reach the server.
  const auto& answers = outbox_->frame.answers();
  for (auto answer = answers.begin() + first_answer; host_ != nullptr && answer != answers.end(); ++answer) {
    const auto is_same = [&](const wire::Response& other) { return other.id() == answer->id(); };
    if (!host_->awaits_answer(answer->id()) || std::any_of(answers.begin(), answer, is_same))
      return GroupFailure{CommandStatus::AuthorityLost, "another answer in the handler's group came too late"};
  }

  RowChange change;
  for (const auto [pool, entity] : groups_.writes()) {
    if (pool->type().destroy == nullptr || pool->state(entity).authority == Authority::NotAuthoritative) continue;
    const RowRef row = projection_.row_of(*pool, entity);
    if (const std::string fault = find_fault(row, projection_.replica()->view(row), change); !fault.empty()) {
      logger_->error("a group was undone, since {}", fault);
      return GroupFailure{CommandStatus::InternalError, "the handler's changes were undone, since " + fault};
    }
    // Otherwise a bad write later in the frame would revert the row to before the group.
    if (host_ != nullptr) groups_.on_commit([this, row] { host_->commit_value(row); });
  }
  return std::nullopt;
}

void Replicator::compare_or_revert(RowRef row, RowView base, RowChange& change, std::uint32_t group) {
  const std::string fault = find_fault(row, base, change);
  if (fault.empty()) return;
  logger_->error("a write was undone, since {}", fault);
  std::ignore = projection_.overwrite(row, base);
  change.columns.clear();
  change.blobs.clear();
  Replica& replica = *projection_.replica();
  // A client may not be able to see that the entity is Persistent, so assume that it is. A child may be saved too.
  const std::uint64_t entity = replica.info(row).entity;
  if (host_ == nullptr || replica.find(entity, component_id<Persistent>) || replica.find(entity, component_id<Parent>))
    newest_reverted_route_ = newest_route_;
  if (group != 0) outbox_->frame.add_failed_groups(group);
}

std::string Replicator::find_fault(RowRef row, RowView base, RowChange& change) const {
  Replica& replica = *projection_.replica();
  std::string cause;
  if (const Result<> compared = projection_.compare(row, base, change); !compared) {
    cause = compared.error().message;
  } else if (replica.type(row).id == component_id<Interest> && !change.leaves().empty()) {
    cause = find_query_error(static_cast<const Interest*>(projection_.value_of(row))->queries);
  } else if (host_ != nullptr && replica.type(row).id == component_id<Parent> && !change.columns.empty() &&
             change.columns.front() == 0) {
    // The first column is the parent's id.
    cause = host_->find_parent_fault(replica.info(row).entity,
                                     static_cast<const Parent*>(projection_.value_of(row))->entity);
  }
  if (cause.empty()) return cause;
  return replica.type(row).name + " of entity " + std::to_string(replica.info(row).entity) +
         " cannot be sent: " + cause;
}

void Replicator::discard_frame() {
  groups_.finish(outbox_->frame);
  outbox_->frame.Clear();
}

void Replicator::reset() {
  refuse_inside_group();
  projection_.unbind();
  outbox_ = std::make_shared<Outbox>();
  requests_.clear();
  handovers_.clear();
  newest_route_ = newest_reverted_route_ = 0;
  // The logged writes refer to rows of the ended connection.
  forget_writes();
}

void Replicator::publish() {
  outgoing_requests_.post_responses(registry_, connection_);
  for (WaitingRequest& waiting : requests_) post_request(waiting);
  requests_.clear();
  for (Handover& handover : handovers_) handover.seen = true;
  projection_.announce();
  queues_.publish();
}

void Replicator::clean() {
  groups_.forget_references();
  projection_.destroy_removed_entities();
  queues_.clear();
  registry_.tidy();
}

void Replicator::refuse_inside_group() const {
  if (outbox_->open_group != 0) misuse({"do not run a frame or disconnect inside World::atomically()"});
}

void Replicator::forget_writes() {
  groups_.forget_references();
  for (const auto [pool, entity] : log_.entries) {
    if (!pool->contains(entity)) continue;
    pool->state(entity).written_by = 0;
    pool->state(entity).is_logged = false;
  }
  log_.entries.clear();
}

void Replicator::finish_frame() {
  forget_writes();
  for (wire::Response& answer : *outbox_->frame.mutable_answers()) {
    if (!answer.durable() || answer.id() > newest_reverted_route_) continue;
    answer.set_status(static_cast<std::uint32_t>(CommandStatus::InternalError));
    answer.set_payload("a value that was written meanwhile could not be stored");
  }
  groups_.finish(outbox_->frame);
  std::erase_if(handovers_, [this](const Handover& handover) { return try_release(handover); });
}

bool Replicator::try_release(const Handover& handover) {
  Replica& replica = *projection_.replica();
  const RowInfo& info = replica.info(handover.row);
  const std::uint32_t component_id = replica.type(handover.row).id;
  if (info.epoch != handover.epoch || replica.find(info.entity, component_id) != handover.row) return true;
  const SlotState* state = projection_.state_of(handover.row);
  if (!handover.seen || (state != nullptr && state->handover_delayed)) return false;

  wire::Release& release = *outbox_->frame.add_releases();
  release.set_entity(info.entity);
  release.set_component(component_id);
  release.set_epoch(handover.epoch);
  projection_.set_authority(handover.row, Authority::NotAuthoritative);
  return true;
}

void Replicator::post_request(WaitingRequest& waiting) {
  const wire::Request& request = waiting.request;
  if (host_ != nullptr && !host_->awaits_answer(request.id())) return;
  Entity target = waiting.connection;
  if (request.component() != 0) {
    // If the request's grant of authority has ended, the server has already answered AuthorityLost.
    const auto row = projection_.replica()->find(request.entity(), request.component());
    if (!row || projection_.replica()->info(*row).epoch != request.epoch()) return;
    target = projection_.entity_with(request.entity());
  }

  CommandChannel* channel = channels_.command(request.component(), request.command());
  const IncomingRequest incoming(outbox_, request.id(), std::move(waiting.caller), waiting.connection);
  if (channel == nullptr) {
    outbox_->answer(request.id(), CommandStatus::NotFound, "the peer with authority has no code for this command");
  } else if (!channel->post_request(target, incoming, request.payload())) {
    outbox_->answer(request.id(), CommandStatus::InternalError, "the request could not be decoded");
  }
}

}  // namespace mayfly::detail
