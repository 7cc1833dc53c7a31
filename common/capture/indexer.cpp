#include "indexer.h"

#include <algorithm>

#include "records.h"

namespace mayfly::detail {

void Indexer::add(const capture::Record& record, std::uint64_t offset) {
  const capture::Moment& now = index_.end();
  if (record.has_received() && now.tick() == 0 && !open_.empty()) {
    index_.mutable_connections(open_.begin()->second)->set_first_tick(record.received().number());
  }
  advance(*index_.mutable_end(), record);
  const std::uint64_t tick = index_.end().tick();

  if (record.has_keyframe()) {
    if (index_.keyframes().empty()) {
      for (const capture::Joined& joined : record.keyframe().connections()) open(joined, tick + 1);
    }
    capture::Index::Entry& entry = *index_.add_keyframes();
    entry.set_offset(offset);
    *entry.mutable_moment() = index_.end();
  }
  if (record.has_mark()) *index_.add_marks() = record.mark();
  if (record.has_joined()) open(record.joined(), 0);
  if (record.has_left()) close(record.left(), tick);
  for (const capture::Joined& joined : record.server_tick().joined()) open(joined, tick);
  for (const capture::Left& left : record.server_tick().left()) close(left, tick);
}

bool Indexer::add_chunk(std::string_view content, std::uint64_t offset) {
  capture::Record record;
  while (!content.empty()) {
    const std::optional<std::string_view> bytes = take_record(content);
    if (!bytes || !parse(*bytes, record)) return false;
    add(record, offset);
  }
  return true;
}

capture::Index Indexer::index() const {
  capture::Index index = index_;
  for (const auto& [client, entry] : open_) index.mutable_connections(entry)->set_last_tick(index.end().tick());
  for (capture::Index::Connection& connection : *index.mutable_connections()) {
    connection.set_first_tick(std::min(connection.first_tick(), connection.last_tick()));
  }
  return index;
}

void Indexer::open(const capture::Joined& joined, std::uint64_t first_tick) {
  open_[joined.client()] = index_.connections_size();
  capture::Index::Connection& connection = *index_.add_connections();
  connection.set_number(index_.end().connection() != 0 ? index_.end().connection() : joined.client());
  connection.set_client(joined.client());
  connection.set_name(joined.identity().name());
  connection.set_session_id(joined.session_id());
  connection.set_first_tick(first_tick);
}

void Indexer::close(const capture::Left& left, std::uint64_t last_tick) {
  if (const auto node = open_.extract(left.client()))
    index_.mutable_connections(node.mapped())->set_last_tick(last_tick);
}

}  // namespace mayfly::detail
