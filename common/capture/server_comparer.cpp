#include "server_comparer.h"

#include "base/printable.h"
#include "mayfly/core/command_status.h"

namespace mayfly::detail {
namespace {

const CommandType& type_in(const ComparedRun& side, const capture::Call& call) {
  return *model_in(side).find_command(call.component(), call.command());
}

bool is_shared(const capture::Call& call, const ComparedRun& side, const ComparedRun& other) {
  return model_in(side).find_command(call.component(), call.command()) != nullptr &&
         model_in(other).find_command(call.component(), call.command()) != nullptr;
}

std::vector<const capture::Call*> shared_calls(const ComparedRun& side, const ComparedRun& other) {
  std::vector<const capture::Call*> calls;
  for (const capture::Call& call : side.server_tick->calls()) {
    if (is_shared(call, side, other)) calls.push_back(&call);
  }
  return calls;
}

std::vector<const RecordedServer::AnsweredCall*> shared_answers(const ComparedRun& side, const ComparedRun& other) {
  std::vector<const RecordedServer::AnsweredCall*> answers;
  for (const RecordedServer::AnsweredCall& exchange : side.server->answered()) {
    if (is_shared(exchange.call, side, other)) answers.push_back(&exchange);
  }
  return answers;
}

std::string describe_disconnections(const ComparedRun& side) {
  std::string text;
  for (const capture::Left& left : side.server_tick->left()) {
    text += (text.empty() ? "" : ", ") + printable(side.server->identity_of(left.client()).name()) + " (" +
            std::string(to_string(static_cast<DisconnectReason>(left.reason()))) + ")";
  }
  return text.empty() ? "nobody" : text;
}

std::string describe_attributes(const ComparedRun& side, std::uint64_t client) {
  const wire::Identity identity = side.server->identity_of(client);
  std::string text;
  for (const std::string& attribute : identity.attributes()) text += (text.empty() ? "" : ", ") + printable(attribute);
  return printable(identity.name()) + " with [" + text + "]";
}

/// Whether a client was sent each of the events that `shared` lists.
std::vector<bool> events_sent(const ComparedRun& side, const capture::ClientTick& news,
                              const std::vector<int>& shared) {
  std::vector<bool> by_index(side.replica.message().events_size(), news.all_events());
  for (const std::uint32_t index : news.events()) {
    if (index < by_index.size()) by_index[index] = true;
  }
  std::vector<bool> heard(shared.size());
  for (std::size_t index = 0; index < shared.size(); ++index) heard[index] = by_index[shared[index]];
  return heard;
}

std::optional<Difference> compare_clients(const ComparedRun& first, const ComparedRun& second) {
  const std::vector<int> events = shared_events(first, second);
  const std::vector<int> other_events = shared_events(second, first);
  const auto has_new_identity = [](const ComparedRun& side) {
    return std::ranges::any_of(side.server_tick->clients(), &capture::ClientTick::identity_size);
  };
  if (events.empty() && !has_new_identity(first) && !has_new_identity(second)) return std::nullopt;
  FlatMap<std::uint64_t, const capture::ClientTick*> others;
  for (const capture::ClientTick& news : second.server_tick->clients()) others[news.client()] = &news;
  for (const capture::ClientTick& news : first.server_tick->clients()) {
    const auto other = others.find(news.client());
    if (other == others.end()) continue;
    if (!news.identity().empty() || !other->second->identity().empty()) {
      Difference attributes{.field = "(attributes)",
                            .first = describe_attributes(first, news.client()),
                            .second = describe_attributes(second, news.client())};
      if (attributes.first != attributes.second) return attributes;
    }
    const std::vector<bool> heard = events_sent(first, news, events);
    const std::vector<bool> other_heard = events_sent(second, *other->second, other_events);
    const auto index = static_cast<std::size_t>(std::ranges::mismatch(heard, other_heard).in1 - heard.begin());
    if (index == heard.size()) continue;
    const wire::Event& event = first.replica.message().events(events[index]);
    const auto fate = [&](bool is_sent) {
      return (is_sent ? "sent to " : "kept from ") + printable(first.server->identity_of(news.client()).name());
    };
    return Difference{
        0, event.entity(), type_in(first, event).name, "(audience)", fate(heard[index]), fate(other_heard[index])};
  }
  return std::nullopt;
}

std::optional<Difference> compare_connections(const ComparedRun& first, const ComparedRun& second) {
  const auto cause = [](const ComparedRun& side) { return capture::ServerTick::Cause_Name(side.server_tick->cause()); };
  if (cause(first) != cause(second))
    return Difference{.field = "(cause)", .first = cause(first), .second = cause(second)};
  Difference leavers{
      .field = "(left)", .first = describe_disconnections(first), .second = describe_disconnections(second)};
  return leavers.first != leavers.second ? std::optional(leavers) : std::nullopt;
}

std::optional<Difference> compare_calls(const ComparedRun& first, const ComparedRun& second,
                                        const ValueComparer& values) {
  const auto missing = [&](bool is_first, const capture::Call& call) {
    Difference difference = only_one_has(is_first, call.entity(), type_in(first, call).name);
    difference.field = "(request)";
    return difference;
  };
  const auto compare = [&](const capture::Call& call, const capture::Call& other) {
    const CommandType& type = type_in(first, call);
    auto mismatch = values.compare({*type.request, call.payload()}, {*type_in(second, call).request, other.payload()});
    if (mismatch) mismatch->field.insert(0, "(request).");
    return in_field(call.entity(), type.name, std::move(mismatch));
  };
  return compare_lists(shared_calls(first, second), shared_calls(second, first), missing, compare);
}

std::optional<Difference> compare_answers(const ComparedRun& first, const ComparedRun& second,
                                          const ValueComparer& values) {
  using AnsweredCall = RecordedServer::AnsweredCall;
  const auto status = [](const AnsweredCall& exchange) {
    const auto value = static_cast<CommandStatus>(exchange.answer.status());
    return std::string(to_string(value)) +
           (value == CommandStatus::Success ? "" : " (" + printable(exchange.answer.payload()) + ")");
  };
  const auto in_status = [&](const capture::Call& call, std::string one, std::string other) {
    return Difference{0, call.entity(), type_in(first, call).name, "(status)", std::move(one), std::move(other)};
  };
  const auto missing = [&](bool is_first, const AnsweredCall& exchange) {
    return is_first ? in_status(exchange.call, status(exchange), "unanswered")
                    : in_status(exchange.call, "unanswered", status(exchange));
  };
  const auto compare = [&](const AnsweredCall& exchange, const AnsweredCall& other) -> std::optional<Difference> {
    const auto& [call, answer] = exchange;
    if (answer.status() != other.answer.status()) return in_status(call, status(exchange), status(other));
    if (static_cast<CommandStatus>(answer.status()) != CommandStatus::Success) return std::nullopt;
    const CommandType& type = type_in(first, call);
    return in_field(
        call.entity(), type.name,
        values.compare({*type.response, answer.payload()}, {*type_in(second, call).response, other.answer.payload()}));
  };
  return compare_lists(shared_answers(first, second), shared_answers(second, first), missing, compare);
}

}  // namespace

std::optional<Difference> compare_servers(const ComparedRun& first, const ComparedRun& second,
                                          const ValueComparer& values) {
  std::optional<Difference> found = compare_calls(first, second, values);
  if (!found) found = compare_answers(first, second, values);
  if (!found) found = compare_connections(first, second);
  return found ? found : compare_clients(first, second);
}

}  // namespace mayfly::detail
