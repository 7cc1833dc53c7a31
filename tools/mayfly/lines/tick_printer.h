#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "json/json_codec.h"
#include "mayfly/core/authority.h"
#include "mayfly/core/command_status.h"
#include "mayfly/core/connection.h"
#include "protocol/tick_decoder.h"

namespace mayfly::detail {

/// A line must be in every set that is not empty, and within the ticks.
struct LineFilter {
  std::set<std::uint64_t> entities{};
  /// Full names.
  std::set<std::string, std::less<>> types{};
  std::set<std::string, std::less<>> kinds{};
  std::uint64_t first_tick = 0;
  std::uint64_t last_tick = UINT64_MAX;
};

/// Follows the ticks that one client is sent, and gives a line of JSON for each reactive item. It does no I/O.
class TickPrinter final : ReplicaObserver {
 public:
  /// A line comes without its line end.
  using Print = std::function<void(const std::string& line)>;

  /// What a line is about. Entity 0 and an empty type stand for none.
  struct Subject {
    std::string_view kind;
    std::uint64_t entity = 0;
    std::string_view type{};
  };

  /// `model` is the server's, with its precision for positions. With no identity there is no line for connecting.
  TickPrinter(const std::shared_ptr<const SchemaModel>& model, std::optional<Identity> identity, Print print);

  void set_filter(LineFilter filter) { filter_ = std::move(filter); }

  /// False means that the tick is malformed, and that no more can follow.
  [[nodiscard]] bool apply(const wire::Tick& tick, const std::function<void()>& before_removals = {});

  /// A response does not say what it answers, so only one that is expected gets a line.
  void expect_response(const wire::Request& request);
  /// For what only the caller knows of, such as a timeout.
  void respond(std::uint64_t request, CommandStatus status, std::string_view payload, Json more = {});
  /// Also answers the requests that are still open.
  void disconnect(const Disconnected& end, Json more = {});

  // For what a server's capture has of other peers. Here and above, the members of `more` end the line.
  void print_connected(const Identity& identity, Json more);
  /// The component is one of the schema.
  void print_authority(std::uint64_t entity, std::uint32_t component, Authority authority, Json more);
  /// False if the schema has no such command.
  [[nodiscard]] bool print_request(const wire::Request& request);
  void print_at(std::uint64_t tick, const Subject& subject, Json value);

  [[nodiscard]] const JsonCodec& codec() const { return codec_; }
  [[nodiscard]] Replica& replica() { return replica_; }
  /// Of the last one applied; 0 before the first.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }

 private:
  struct Awaited {
    std::uint64_t entity;
    const CommandType* command;
  };

  void entity_added(std::uint64_t entity) override;
  bool row_added(RowRef row) override;
  bool row_changed(RowRef row, Leaves leaves) override;
  void row_removed(RowRef row) override;
  void entity_removed(std::uint64_t entity, std::span<const RowRef> rows, RemovalReason reason) override;

  bool print_authority_change(const wire::AuthorityChange& change);
  bool print_event(const wire::Event& event);
  bool print_response(const wire::Response& response);
  void print_row(std::string_view kind, RowRef row);

  [[nodiscard]] Subject subject_of(std::string_view kind, RowRef row);
  [[nodiscard]] Result<Json> value_of(RowRef row) const;
  [[nodiscard]] bool wants(const Subject& subject) const;

  void print(const Subject& subject, Result<Json> value = Json{}, Json more = {});

  JsonCodec codec_;
  Replica replica_;
  TickDecoder decoder_;
  std::optional<Identity> identity_;
  Print print_;
  LineFilter filter_;
  std::map<std::uint64_t, Awaited> awaited_;
  std::uint64_t tick_ = 0;
};

}  // namespace mayfly::detail
