#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "dynamic/json_codec.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/connection.h"
#include "replica/tick_decoder.h"

namespace mayfly::detail {

/// A line must be in every set that is not empty.
struct LineFilter {
  std::set<std::uint64_t> entities{};
  /// Full names.
  std::set<std::string, std::less<>> types{};
  std::set<std::string, std::less<>> kinds{};
};

/// Follows the ticks that one client is sent, and gives a line of JSON for each reactive item. It does no I/O.
class TickPrinter final : ReplicaObserver {
 public:
  /// A line comes without its line end.
  using Print = std::function<void(const std::string& line)>;

  /// `model` is the server's, with its precision for positions.
  TickPrinter(const std::shared_ptr<const SchemaModel>& model, Identity identity, Print print);

  void set_filter(LineFilter filter) { filter_ = std::move(filter); }

  /// False means that the tick is malformed, and that no more can follow.
  [[nodiscard]] bool apply(const wire::Tick& tick);

  /// A response does not say what it answers, so only one that is expected gets a line.
  void expect_response(const wire::Request& request);
  /// For what only the caller knows of, such as a timeout.
  void respond(std::uint64_t request, CommandStatus status, std::string_view payload);
  /// Also answers the requests that are still open.
  void disconnect(const Disconnected& end);

  [[nodiscard]] const JsonCodec& codec() const { return codec_; }
  [[nodiscard]] Replica& replica() { return replica_; }
  /// Of the last one applied; 0 before the first.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }

 private:
  /// What a line is about. Entity 0 and an empty type stand for none.
  struct Subject {
    std::string_view kind;
    std::uint64_t entity = 0;
    std::string_view type{};
  };
  struct Awaited {
    std::uint64_t entity;
    const CommandType* command;
  };

  void entity_added(std::uint64_t entity) override;
  bool row_added(RowRef row) override;
  bool row_changed(RowRef row, Leaves leaves) override;
  void row_removed(RowRef row) override;
  void entity_removed(std::uint64_t entity, std::span<const RowRef> rows, bool departed) override;

  bool print_authority(const wire::AuthorityChange& change);
  bool print_event(const wire::Event& event);
  bool print_request(const wire::Request& request);
  bool print_response(const wire::Response& response);
  void print_row(std::string_view kind, RowRef row);

  [[nodiscard]] Subject subject_of(std::string_view kind, RowRef row);
  [[nodiscard]] Result<Json> value_of(RowRef row) const;
  [[nodiscard]] bool wants(const Subject& subject) const;
  /// The members of `more` follow the value.
  void print(const Subject& subject, Result<Json> value = Json{}, Json more = {});

  JsonCodec codec_;
  Replica replica_;
  TickDecoder decoder_;
  Identity identity_;
  Print print_;
  LineFilter filter_;
  std::map<std::uint64_t, Awaited> awaited_;
  std::uint64_t tick_ = 0;
};

}  // namespace mayfly::detail
