#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "door/address_book.h"
#include "mayfly/wire.pb.h"
#include "replica/replica.h"
#include "transport/message_stream.h"

namespace mayfly::detail {

/// The stream of each client that has been welcomed, wherever it is kept. It must outlive them.
class Attendance {
 public:
  /// `place` is held for as long as the stream lasts.
  void enrol(PeerId client, MessageStream& stream, AddressBook::Place place);
  [[nodiscard]] bool has_at_least(std::size_t count) const;

  /// What that client proves itself with. It is never sent back, so a proof that was overheard is of no use.
  std::string resume_key_of(PeerId client);

  enum class Outcome : std::uint8_t {
    /// The session has taken the link of `fresh`.
    Resumed,
    /// `fresh` has been closed.
    Refused,
    /// The client may start a new session.
    Lost,
  };
  Outcome resume(const wire::Resume& request, MessageStream& fresh);

  /// Call it in each tick, since it also lets input in.
  void bound_buffers(std::size_t max_bytes);

 private:
  struct Entry {
    MessageStream* stream;
    AddressBook::Place place;
    std::uint64_t last_attempt = 0;
  };

  /// Returns what is left of `total`.
  std::size_t shed(std::size_t total, std::size_t max_bytes);
  void strike_off(PeerId client);
  [[nodiscard]] std::optional<Disconnected> verdict_on(PeerId client) const;

  std::string master_key_;
  std::map<PeerId, Entry> entries_;
  /// Why the latest were sent away. One that missed its goodbye must not come back as if its link had merely failed.
  std::map<PeerId, Disconnected> verdicts_;
  std::deque<PeerId> verdicts_by_age_;
};

}  // namespace mayfly::detail
