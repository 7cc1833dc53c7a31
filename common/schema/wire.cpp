#include "wire.h"

#include <algorithm>
#include <array>
#include <limits>

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedOutputStream;

constexpr unsigned wire_type_bits = 3;
constexpr unsigned wire_type_mask = (1U << wire_type_bits) - 1;
constexpr std::size_t max_stream_size = std::numeric_limits<int>::max();

// A server forwards what it accepts from a client, so Protobuf's own parsers must accept it too. They allow 5 bytes for
// a tag or a length, and 100 levels of groups and messages together.
constexpr std::size_t longest_prefix = 5;
constexpr int max_group_nesting = 32;
static_assert(max_nesting + max_group_nesting < 100);

class EncodedScalar {
 public:
  EncodedScalar(WireType type, std::uint64_t scalar) : size_(offset(write(type, scalar))) {}

  [[nodiscard]] std::string_view view() const { return {reinterpret_cast<const char*>(bytes_.data()), size_}; }

 private:
  static constexpr std::size_t longest_varint = 10;

  std::uint8_t* write(WireType type, std::uint64_t scalar) {
    if (type == WireType::Varint) return CodedOutputStream::WriteVarint64ToArray(scalar, bytes_.data());
    if (type == WireType::Fixed64) return CodedOutputStream::WriteLittleEndian64ToArray(scalar, bytes_.data());
    return CodedOutputStream::WriteLittleEndian32ToArray(static_cast<std::uint32_t>(scalar), bytes_.data());
  }
  std::size_t offset(const std::uint8_t* end) const { return static_cast<std::size_t>(end - bytes_.data()); }

  std::array<std::uint8_t, longest_varint> bytes_{};
  std::size_t size_;
};

}  // namespace

// Input past Protobuf's 2 GiB is never reached, so it reads as truncated.
WireReader::WireReader(std::string_view bytes)
    : bytes_(bytes),
      stream_(reinterpret_cast<const std::uint8_t*>(bytes.data()),
              static_cast<int>(std::min(bytes.size(), max_stream_size))) {}

bool WireReader::read_field(WireField& field) {
  const std::size_t start = position();
  if (!read_tag(field) || !read_content(field, 0)) return false;
  field.bytes = bytes_.substr(start, position() - start);
  return true;
}

bool WireReader::read_scalar(WireType type, std::uint64_t& scalar) {
  if (type == WireType::Varint) return stream_.ReadVarint64(&scalar);
  if (type == WireType::Fixed64) return stream_.ReadLittleEndian64(&scalar);
  std::uint32_t narrow = 0;
  if (!stream_.ReadLittleEndian32(&narrow)) return false;
  scalar = narrow;
  return true;
}

bool WireReader::read_prefix(std::uint64_t& prefix) {
  const std::size_t start = position();
  return stream_.ReadVarint64(&prefix) && position() - start <= longest_prefix;
}

bool WireReader::read_tag(WireField& field) {
  std::uint64_t tag = 0;
  if (!read_prefix(tag) || tag > std::numeric_limits<std::uint32_t>::max()) return false;
  field.number = static_cast<std::uint32_t>(tag >> wire_type_bits);
  field.type = static_cast<WireType>(tag & wire_type_mask);
  return field.number != 0;
}

bool WireReader::read_content(WireField& field, int group_depth) {
  switch (field.type) {
    case WireType::Varint:
    case WireType::Fixed64:
    case WireType::Fixed32:
      return read_scalar(field.type, field.scalar);
    case WireType::Delimited: {
      std::uint64_t size = 0;
      if (!read_prefix(size) || size > max_stream_size) return false;
      field.payload = bytes_.substr(position(), static_cast<std::size_t>(size));
      return stream_.Skip(static_cast<int>(size));
    }
    case WireType::StartGroup:
      return group_depth < max_group_nesting && skip_group(field.number, group_depth + 1);
    default:
      return false;
  }
}

bool WireReader::skip_group(std::uint32_t number, int group_depth) {
  WireField inner;
  while (read_tag(inner)) {
    if (inner.type == WireType::EndGroup) return inner.number == number;
    if (!read_content(inner, group_depth)) return false;
  }
  return false;
}

void append_tag(std::string& out, std::uint32_t number, WireType type) {
  append_scalar(out, WireType::Varint, (number << wire_type_bits) | static_cast<std::uint32_t>(type));
}

void append_scalar(std::string& out, WireType type, std::uint64_t scalar) {
  if (type == WireType::Varint && scalar <= std::numeric_limits<std::int8_t>::max()) {
    out.push_back(static_cast<char>(scalar));
  } else {
    out += EncodedScalar(type, scalar).view();
  }
}

DelimitedField::DelimitedField(std::string& out, std::uint32_t number) : out_(out), start_(out.size()) {
  append_tag(out, number, WireType::Delimited);
  out.push_back('\0');
  payload_ = out.size();
}

void DelimitedField::finish() {
  out_.replace(payload_ - 1, 1, EncodedScalar(WireType::Varint, out_.size() - payload_).view());
}

}  // namespace mayfly::detail
