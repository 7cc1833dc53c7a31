#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::detail {

/// The approximate memory of one entry in a parsed Tick's lists of messages.
inline constexpr std::size_t parsed_entry_bytes = 256;

/// Overestimates the memory that these bytes will take as a parsed Tick.
std::size_t parsed_tick_size(std::string_view bytes);

/// Counts the entries of a message's lists and maps. Two bytes on the wire can decode to hundreds, so a size limit
/// alone does not bound memory. Each entry takes at least a byte, so small messages need not be counted.
///
/// Counting stops at a malformed field.
class EntryCount {
 public:
  /// Finds the command for a response's id. Null if the response would be dropped.
  using CommandOf = std::function<const CommandType*(std::uint64_t id)>;

  [[nodiscard]] std::size_t total() const { return total_; }

  // Count the envelope, before parsing. Lists of numbers are skipped, since they grow at most eightfold.
  void add_frame(std::string_view bytes);
  void add_tick(std::string_view bytes);

  // Count the game's values inside the envelope, after parsing.
  void add_values(const wire::PeerFrame& frame, const SchemaModel& model, const CommandOf& command_of);
  void add_values(const wire::Tick& tick, const SchemaModel& model, const CommandOf& command_of);

  void add_value(const MessageType& type, std::string_view bytes);

 private:
  void add_change(const ComponentType& type, const wire::BlobChange& change);
  void add_rows(const ComponentType& type, const wire::Rows& rows);
  void add_event(const wire::Event& event, const SchemaModel& model);
  void add_request(const wire::Request& request, const SchemaModel& model);
  void add_response(const wire::Response& response, const CommandOf& command_of);

  std::size_t total_ = 0;
};

}  // namespace mayfly::detail
