#pragma once

#include <spdlog/fwd.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/log_allowance.h"
#include "door/address_book.h"
#include "door/attendance.h"
#include "door/gatekeeper.h"
#include "mayfly/server.h"
#include "peers/monitor.h"
#include "schema/model.h"
#include "transport/message_stream.h"

namespace mayfly::detail {

/// Adds the attribute that picks this one identity, and takes out those that nobody may have.
Identity with_own_attribute(Identity identity);

/// Listens and shakes hands. The game hears of a client only once it has agreed to the schema. It must outlive the
/// streams that it gives out.
class Doorway {
 public:
  struct Guest {
    /// Null once a session that it resumed has taken its link.
    std::unique_ptr<MessageStream> stream;
    TimePoint deadline;
    PeerId id{};
    /// Set once it has been welcomed.
    std::optional<Connection> connection{};
    bool ready = false;
    bool can_resume = false;
    bool inspects = false;
    bool takes_datagrams = false;
    /// Such a link exists only once its handshake has begun.
    bool is_over_quic = false;
    std::weak_ptr<Link> socket{};
    /// Until it is welcomed.
    AddressBook::Badge badge{};
  };

  Doorway(Network& network, const ServerOptions& options, const SchemaModel& model, std::string session_id,
          spdlog::logger& logger)
      : network_(network), options_(options), model_(model), session_id_(std::move(session_id)), logger_(logger) {}

  /// Listens on all of the options' URLs or on none, and returns them with their real ports.
  Result<std::string> open();
  [[nodiscard]] bool is_open() const { return !listeners_.empty(); }
  void close(const Disconnected& why);
  /// Until it is opened again, only those who resume get in.
  void turn_newcomers_away(const Disconnected& why) { refusal_ = why; }
  [[nodiscard]] const std::optional<Disconnected>& refusal() const { return refusal_; }
  Result<> reload_keys() { return is_open() ? gatekeeper_->reload() : Result<>{}; }
  /// For a server whose world outlives it, so that a guest never gets what was saved for an earlier one.
  void use_random_guest_names() { has_random_guest_names_ = true; }
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }

  /// Moves the handshakes on, for a few milliseconds at most. Poll the network first.
  void pump();
  /// Whether that left some for the next call.
  [[nodiscard]] bool is_busy() const { return turns_owed_ != 0; }
  void bound_buffers() { attendance_.bound_buffers(options_.limits.max_buffered_bytes); }
  std::vector<Guest> take_ready_guests() { return take_ready(false); }
  std::vector<Guest> take_ready_inspectors() { return take_ready(true); }

 private:
  std::vector<Guest> take_ready(bool inspectors);
  void let_in(const Url& url, const std::shared_ptr<Link>& socket);
  void turn_address_away(MessageStream& stream) const;
  void make_room();
  void advance(Guest& guest, TimePoint now);
  void hear_hello(Guest& guest, const WireMessage& message);
  void welcome(Guest& guest, const wire::Hello& hello);
  Result<Identity> identify(const wire::Hello& hello, const std::string& address);
  void hear_ready(Guest& guest);
  void see_off(const Guest& guest);

  Network& network_;
  const ServerOptions& options_;
  const SchemaModel& model_;
  std::string session_id_;
  spdlog::logger& logger_;
  std::optional<Gatekeeper> gatekeeper_;
  AddressBook addresses_;
  Attendance attendance_;
  /// The first is the next to have its turn.
  std::deque<Guest> guests_;
  std::size_t turns_owed_ = 0;
  std::uint64_t last_id_ = 0;
  bool has_random_guest_names_ = false;
  LogAllowance complaints_;
  std::size_t unlogged_count_ = 0;
  std::optional<Disconnected> refusal_;
  Monitor* monitor_ = nullptr;
  std::vector<Registration> listeners_;
};

}  // namespace mayfly::detail
