#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mayfly/capture.pb.h"
#include "mayfly/core/connection.h"
#include "mayfly/core/time.h"
#include "protocol/parse_message.h"

// A chunk holds a sequence of records, each prefixed with its length as a varint.
namespace mayfly::detail {

void append_record(std::string& content, const capture::Record& record);
/// Appends the Record whose `kind` field is `body`, without copying `body` into a Record.
void append_record(std::string& content, capture::Record::KindCase kind, const google::protobuf::MessageLite& body);
void append_record(std::string& content, capture::Record::KindCase kind, std::string_view body);

/// Adds a field of bytes, or one that is a message already encoded, to an encoded message.
void append_field(std::string& message, int number, std::string_view bytes);

/// Splits the first record off `content`; none if that is malformed.
std::optional<std::string_view> take_record(std::string_view& content);
/// Lets a reader skip a keyframe without parsing it.
[[nodiscard]] bool is_keyframe(std::string_view record);

[[nodiscard]] inline bool parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  return parse_message(bytes, message);
}

/// Reuses the memory of the last ServerTick, which Protobuf would free because it is in a oneof.
[[nodiscard]] bool parse(std::string_view bytes, capture::Record& record);

[[nodiscard]] inline bool ends_frame(const capture::Record& record) {
  return record.has_server_tick() || record.has_frame_end();
}

/// True if the record advances the capture's tick. A datagram does not.
[[nodiscard]] inline bool is_tick(const capture::Record& record) {
  return record.has_server_tick() || (record.has_received() && !record.received().from_datagram());
}

/// 0 for any other record.
[[nodiscard]] inline std::uint64_t tick_of(const capture::Record& record) {
  if (!is_tick(record)) return 0;
  return record.has_server_tick() ? record.server_tick().number() : record.received().number();
}

inline std::int64_t to_nanoseconds(Duration duration) { return std::chrono::nanoseconds(duration).count(); }

/// Entities, each followed by a component id.
using Pairs = google::protobuf::RepeatedField<std::uint64_t>;

inline void add_pair(Pairs& pairs, std::uint64_t entity, std::uint32_t component) {
  pairs.Add(entity);
  pairs.Add(component);
}

/// Returns false if `visit` does, or if the list has an odd length.
template <class Visit>
bool each_pair(const Pairs& pairs, Visit visit) {
  for (int index = 0; index + 1 < pairs.size(); index += 2) {
    if (!visit(pairs[index], static_cast<std::uint32_t>(pairs[index + 1]))) return false;
  }
  return pairs.size() % 2 == 0;
}

/// Pairs, each followed by a number.
using Triples = google::protobuf::RepeatedField<std::uint64_t>;

inline void add_triple(Triples& triples, std::uint64_t entity, std::uint32_t component, std::uint64_t number) {
  add_pair(triples, entity, component);
  triples.Add(number);
}

/// Returns false if `visit` does, or if the list ends inside a triple.
template <class Visit>
bool each_triple(const Triples& triples, Visit visit) {
  for (int index = 0; index + 2 < triples.size(); index += 3) {
    if (!visit(triples[index], static_cast<std::uint32_t>(triples[index + 1]), triples[index + 2])) return false;
  }
  return triples.size() % 3 == 0;
}

/// Moves `moment` past a record.
void advance(capture::Moment& moment, const capture::Record& record);

}  // namespace mayfly::detail
