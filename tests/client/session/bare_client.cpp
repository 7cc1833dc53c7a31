// A client that links only mayfly::session, and knows no game. Each packet on its standard input is one frame's bytes
// from the server, which it answers with its own. It keeps the number of entities that it sees in the first column of
// the row that it is given.

#include "packets.h"
#include "session/client_session.h"
#include "support/byte_link.h"

using namespace mayfly;          // NOLINT(google-build-using-namespace)
using namespace mayfly::detail;  // NOLINT(google-build-using-namespace)

int main() {
  ManualClock clock;
  const auto link = std::make_shared<ByteLink>("the room");
  ClientSession session(clock, std::make_shared<const SchemaModel>(""));
  session.connection().open({.open_link = [link](std::size_t) { return link; }}, {.join_payload = "bare"});

  std::optional<RowRef> held;
  std::int64_t seen = 0;
  const auto count = [&](const ChangeSet& changes) {
    seen += std::ssize(changes.added_entities) - std::ssize(changes.removed_entities);
    for (const ChangeSet::AuthorityChange& change : changes.authority_changes) held = change.row;
    return Result<>();
  };

  while (const std::optional<std::string> bytes = read_packet(stdin)) {
    clock.advance(std::chrono::milliseconds{20});
    link->receive(*bytes, clock.now());
    session.connection().update();
    session.receive({.on_changes = count});
    if (session.connection().stream()->end()) return 1;

    if (held) {
      wire::PeerFrame frame;
      session.replica()->held_rows().write(*held, {.columns = {0}, .blobs = {}, .values = {{seen}, {}}},
                                           *frame.add_writes());
      session.send(frame);
    }
    if (!write_packet(stdout, link->take_output())) return 1;
  }
  return session.replica() != nullptr && session.replica()->synchronized() ? 0 : 1;
}
