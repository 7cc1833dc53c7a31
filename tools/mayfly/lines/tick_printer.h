#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "json/json_codec.h"
#include "mayfly/core/authority.h"
#include "mayfly/core/command_status.h"
#include "mayfly/core/connection.h"
#include "protocol/change_set.h"

namespace mayfly::detail {

/// A line is printed if it matches every non-empty set and is within the tick range.
struct LineFilter {
  std::set<std::uint64_t> entities{};
  /// Full names.
  std::set<std::string, std::less<>> types{};
  std::set<std::string, std::less<>> kinds{};
  std::uint64_t first_tick = 0;
  std::uint64_t last_tick = UINT64_MAX;
};

/// Formats each reactive item in a ChangeSet as a line of JSON. Does no I/O.
class TickPrinter {
 public:
  /// `line` has no newline.
  using Print = std::function<void(const std::string& line)>;

  /// What a line is about. Entity 0 and an empty type mean none.
  struct Subject {
    std::string_view kind;
    std::uint64_t entity = 0;
    std::string_view type{};
  };

  /// `model` is the server's, including its position precision. Without an identity, no Connected line is printed.
  TickPrinter(const std::shared_ptr<const SchemaModel>& model, std::optional<Identity> identity, Print print);

  void set_filter(LineFilter filter) { filter_ = std::move(filter); }

  void print_changes(const ChangeSet& changes, const std::function<void()>& before_removals = {});

  // For items that are not in a ChangeSet, such as a timeout.
  void print_response(const CommandResult& result, JsonMembers more = {});
  void print_disconnected(const Disconnected& end, JsonMembers more = {});

  // For other peers' items in a server's capture. Here and above, `more` is appended to the line.
  void print_connected(const Identity& identity, JsonMembers more);
  /// `component` must be in the schema.
  void print_authority(std::uint64_t entity, std::uint32_t component, Authority authority, JsonMembers more);
  /// Prints nothing for a command that the schema lacks.
  void print_request(const wire::Request& request);
  void print_at(std::uint64_t tick, const Subject& subject, Json value);

  [[nodiscard]] const JsonCodec& codec() const { return codec_; }

  /// The tick of the last ChangeSet from the stream, or 0 before the first.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }

 private:
  void print_table(Replica& replica, const ChangeSet::TableDelta& delta);
  void print_row(std::string_view kind, Replica& replica, RowRef row);
  void print_event(const wire::Event& event);
  [[nodiscard]] Result<Json> value_of(const Replica& replica, RowRef row) const;
  [[nodiscard]] bool wants(const Subject& subject) const;

  void print(const Subject& subject, Result<Json> value = Json(), JsonMembers more = {});

  JsonCodec codec_;

  std::optional<Identity> identity_;
  Print print_;
  LineFilter filter_;

  std::uint64_t tick_ = 0;
};

}  // namespace mayfly::detail
