#include "console.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/byte_order_mark.h"
#include "base/printable.h"
#include "json/json_document.h"

namespace mayfly::tool {
namespace {

/// The limit on frames and on requests in flight. Well below the point where a server answers Overloaded.
constexpr std::size_t max_in_flight = 256;
/// The server does not report that a caller has timed out, so the oldest requests are dropped above this count.
constexpr std::size_t max_open_requests = 4096;
/// How long a line waits for authority or a request. Authority arrives a few ticks after the response that grants it,
/// but a script's next line is ready at once.
constexpr Duration max_wait = std::chrono::seconds{1};

bool is_blank(std::string_view line) {
  return detail::without_byte_order_mark(line).find_first_not_of(" \t\r") == std::string_view::npos;
}

}  // namespace

Console::Console(Watcher& watcher, detail::TickPrinter::Print print_error)
    : watcher_(watcher), pending_(watcher.session().requests()), print_error_(std::move(print_error)) {
  watcher_.on_changes = [this](const detail::ChangeSet& changes) { handle(changes); };
}

void Console::feed(std::string_view bytes) {
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    lines_.push_back(std::exchange(partial_line_, {}).append(bytes.substr(0, end)));
    bytes.remove_prefix(end + 1);
  }
  partial_line_ += bytes;
}

void Console::end_input() {
  if (!partial_line_.empty()) feed("\n");
  input_ended_ = true;
}

void Console::step() {
  watcher_.step();
  if (watcher_.outcome()) {
    report_unfinished();
    return;
  }
  watcher_.pulse();
  if (!watcher_.synchronized()) return;
  expire();
  for (; !lines_.empty() && run_line(lines_.front()); ++line_number_) lines_.pop_front();
  if (input_ended_ && lines_.empty() && pending_.all().empty() && watcher_.unapplied_frames() == 0) watcher_.leave();
}

bool Console::run_line(std::string_view text) {
  if (is_blank(text)) return true;
  if (watcher_.unapplied_frames() >= max_in_flight || pending_.all().size() >= max_in_flight) return false;
  try {
    const LineContext context{watcher_.printer()->codec(), *watcher_.session().replica(), requests_};
    const wire::PeerFrame frame = detail::parse_json(text).read(
        [&](const detail::Json& line) { return compose_frame(context, line, line_number_); });
    if (has_write_in_flight(frame)) return false;
    send(frame);
  } catch (const detail::JsonError& error) {
    if (dynamic_cast<const NotHeld*>(&error) != nullptr && watcher_.now() < last_cause_ + max_wait) return false;
    failed_ = true;
    print_error_("line " + std::to_string(line_number_) + ", column " +
                 std::to_string(detail::place_of(text, error.offset()).column) + ": " + error.explain());
  }
  return true;
}

// A write is a delta against the server's value, so it must wait until the previous write to the row is acknowledged.
bool Console::has_write_in_flight(const wire::PeerFrame& frame) const {
  return !frame.writes().empty() && std::ranges::any_of(writes_, [&write = frame.writes(0)](const auto& entry) {
    return entry.second.entity == write.entity() && entry.second.component == write.component();
  });
}

void Console::send(const wire::PeerFrame& frame) {
  const std::uint64_t number = watcher_.send(frame);
  for (const wire::Write& write : frame.writes()) writes_[number] = {line_number_, write.entity(), write.component()};
  for (const wire::Response& answer : frame.answers()) requests_.erase(answer.id());

  last_cause_ = watcher_.now();
}

void Console::handle(const detail::ChangeSet& changes) {
  detail::ClientReplica& replica = *watcher_.session().replica();
  if (changes.synchronized || !changes.responses.empty()) last_cause_ = watcher_.now();
  for (const wire::Refusal& refusal : changes.refusals()) {
    if (const auto write = writes_.find(refusal.frame()); write != writes_.end()) {
      fail(write->second.line, "the server refused the write" +
                                   (refusal.reason().empty() ? "" : ": " + detail::printable(refusal.reason())));
    }
  }
  writes_.erase(writes_.begin(), writes_.upper_bound(replica.held_rows().applied_frame()));

  for (const detail::CommandResult& result : changes.responses) report(result);

  // A request is valid only in the authority epoch in which it arrived. When the epoch ends, the server answers it.
  for (const wire::Request& request : changes.requests()) {
    requests_[request.id()] = request;
    requests_[request.id()].clear_payload();
    if (requests_.size() > max_open_requests) requests_.erase(requests_.begin());
  }

  std::erase_if(requests_, [&replica](const auto& entry) {
    const std::optional<detail::RowRef> row = replica.rows().find(entry.second.entity(), entry.second.component());
    return !row || replica.held_rows().epoch_of(*row) != entry.second.epoch();
  });
}

void Console::report(const detail::CommandResult& result) {
  if (result.status != CommandStatus::Success)
    fail(result.id, std::string(to_string(result.status)) + ": " + detail::printable(result.payload));
}

void Console::expire() {
  while (const auto result = pending_.finish_expired(watcher_.now())) {
    watcher_.printer()->print_response(*result);
    report(*result);
  }
}

void Console::report_unfinished() {
  if (!watcher_.synchronized()) return;
  const std::string unknown = "the connection ended before the outcome was known";
  for (const auto& [frame, write] : std::exchange(writes_, {})) fail(write.line, unknown);
  for (const auto& [line, request] : pending_.all()) fail(line, unknown);
  pending_ = {};
  if (!std::ranges::all_of(std::exchange(lines_, {}), is_blank)) {
    fail(line_number_, "the connection ended before this line and those after it were sent");
  }
}

void Console::fail(std::uint64_t line, const std::string& cause) {
  failed_ = true;
  print_error_("line " + std::to_string(line) + ": " + cause);
}

}  // namespace mayfly::tool
