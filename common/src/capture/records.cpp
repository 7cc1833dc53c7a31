#include "capture/records.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedOutputStream;

constexpr std::uint32_t tag_of(capture::Record::KindCase kind) {
  constexpr std::uint32_t length_delimited = 2;
  return static_cast<std::uint32_t>(kind) << 3U | length_delimited;
}

void append_varint(std::string& content, std::uint64_t number) {
  std::array<std::uint8_t, 10> bytes{};
  content.append(bytes.data(), CodedOutputStream::WriteVarint64ToArray(number, bytes.data()));
}

void append_with_known_size(std::string& content, const google::protobuf::MessageLite& message, std::size_t size) {
  append_varint(content, size);
  content.resize(content.size() + size);
  message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(content.data() + content.size() - size));
}

}  // namespace

void append_record(std::string& content, const capture::Record& record) {
  append_with_known_size(content, record, record.ByteSizeLong());
}

void append_record(std::string& content, capture::Record::KindCase kind, const google::protobuf::MessageLite& body) {
  const std::size_t size = body.ByteSizeLong();
  append_varint(content, CodedOutputStream::VarintSize32(tag_of(kind)) + CodedOutputStream::VarintSize64(size) + size);
  append_varint(content, tag_of(kind));
  append_with_known_size(content, body, size);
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
  if (record.has_server_tick()) {
    moment.set_tick(record.server_tick().number());
    moment.set_time(record.server_tick().received_at());
  }
  if (record.has_joined()) {
    moment.set_connection(moment.connection() + 1);
    moment.set_tick(0);
  }
  if (record.has_received()) moment.set_tick(record.received().number());
  if (record.has_frame_start()) moment.set_time(record.frame_start().time());
  if (ends_frame(record)) moment.set_frame(moment.frame() + 1);
}

}  // namespace mayfly::detail
