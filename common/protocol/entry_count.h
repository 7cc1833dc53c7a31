#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::detail {

/// About the memory that a parsed Tick takes for an entry of one of its lists of messages.
inline constexpr std::size_t parsed_entry_bytes = 256;

/// Estimates, on the high side, the memory that these bytes take as a parsed Tick.
std::size_t parsed_tick_size(std::string_view bytes);

/// Counts the entries of a message's lists and maps. Two bytes on the wire can become hundreds in memory, so a limit on
/// size alone would not bound that. Each entry takes a byte at least, so a small message need not be counted.
///
/// What is malformed counts as far as it can be read.
class EntryCount {
 public:
  /// Null if that answer would be dropped.
  using CommandOf = std::function<const CommandType*(std::uint64_t id)>;

  [[nodiscard]] std::size_t total() const { return total_; }

  // The envelope, before it is parsed. Its lists of numbers are left out, since they grow no more than eightfold.
  void add_frame(std::string_view bytes);
  void add_tick(std::string_view bytes);

  // The game's values in it, afterwards.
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
