#include "records.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <tuple>

#include "schema/wire.h"

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedOutputStream;

constexpr std::uint32_t tag_of(int number) {
  return static_cast<std::uint32_t>(number) << 3U | static_cast<std::uint32_t>(WireType::Delimited);
}

void append_varint(std::string& content, std::uint64_t number) { append_scalar(content, WireType::Varint, number); }

std::size_t record_size(capture::Record::KindCase kind, std::size_t body_size) {
  return CodedOutputStream::VarintSize32(tag_of(kind)) + CodedOutputStream::VarintSize64(body_size) + body_size;
}

void append_with_known_size(std::string& content, const google::protobuf::MessageLite& message, std::size_t size) {
  append_varint(content, size);
  content.resize(content.size() + size);
  std::ignore =
      message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(content.data() + content.size() - size));
}

}  // namespace

void append_record(std::string& content, const capture::Record& record) {
  append_with_known_size(content, record, record.ByteSizeLong());
}

void append_record(std::string& content, capture::Record::KindCase kind, const google::protobuf::MessageLite& body) {
  const std::size_t size = body.ByteSizeLong();
  append_varint(content, record_size(kind, size));
  append_varint(content, tag_of(kind));
  append_with_known_size(content, body, size);
}

void append_record(std::string& content, capture::Record::KindCase kind, std::string_view body) {
  append_varint(content, record_size(kind, body.size()));
  append_field(content, kind, body);
}

void append_field(std::string& message, int number, std::string_view bytes) {
  append_varint(message, tag_of(number));
  append_varint(message, bytes.size());
  message += bytes;
}

std::optional<std::string_view> take_record(std::string_view& content) {
  google::protobuf::io::CodedInputStream reader(reinterpret_cast<const std::uint8_t*>(content.data()),
                                                static_cast<int>(std::min<std::size_t>(content.size(), 10)));
  std::uint64_t size = 0;
  if (!reader.ReadVarint64(&size)) return std::nullopt;
  content.remove_prefix(static_cast<std::size_t>(reader.CurrentPosition()));
  if (size == 0 || size > content.size()) return std::nullopt;
  const std::string_view record = content.substr(0, size);
  content.remove_prefix(size);
  return record;
}

bool is_keyframe(std::string_view record) {
  return static_cast<std::uint8_t>(record.front()) == tag_of(capture::Record::kKeyframe);
}

bool parse(std::string_view bytes, capture::Record& record) {
  const bool is_server_tick = bytes.starts_with(static_cast<char>(tag_of(capture::Record::kServerTick)));
  std::unique_ptr<capture::ServerTick> kept(is_server_tick ? record.release_server_tick() : nullptr);
  record.Clear();
  if (kept) {
    kept->Clear();
    record.set_allocated_server_tick(kept.release());
  }
  google::protobuf::io::CodedInputStream reader(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  return record.MergeFromCodedStream(&reader) && reader.ConsumedEntireMessage();
}

void advance(capture::Moment& moment, const capture::Record& record) {
  if (record.has_keyframe()) moment = record.keyframe().moment();
  if (record.has_server_tick()) moment.set_time(record.server_tick().received_at());
  if (record.has_joined()) {
    moment.set_connection(moment.connection() + 1);
    moment.set_tick(0);
  }
  if (is_tick(record)) moment.set_tick(tick_of(record));
  if (record.has_frame_start()) moment.set_time(record.frame_start().time());
  if (ends_frame(record)) moment.set_frame(moment.frame() + 1);
}

}  // namespace mayfly::detail
