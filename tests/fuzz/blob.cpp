// Changes to blobs: splices, and compact floats. Whatever the bytes, our own change must turn one value into the other.

#include "fuzz/fuzz.h"
#include "lists_game.mayfly.h"
#include "mayfly/schema/codec.h"
#include "protocol/blob_change.h"
#include "protocol/parse_message.h"
#include "schema/rounded_floats.h"

namespace mayfly::fuzz {
namespace {

const std::vector<const detail::Blob*>& blobs() {
  static const auto all = [] {
    std::vector<const detail::Blob*> list;
    for (const detail::ComponentType& type : detail::SchemaAccess::model(lists::schema())->components()) {
      for (const detail::Blob& blob : type.blobs) {
        if (type.name.starts_with("lists.")) list.push_back(&blob);
      }
    }
    return list;
  }();
  return all;
}

}  // namespace

std::vector<std::string> examples() {
  const auto values = [](int seed) {
    return encode(lists::Chest{.numbers = std::vector(60 + seed, 300),
                               .items = std::vector<lists::Item>(9, {"name", {seed, 2, {3}}, {{"a", 1}}})})
               .value() +
           encode(lists::Route{.heights = std::vector(30, 0.25 * seed)}).value();
  };
  std::vector<std::string> made;
  for (std::size_t blob = 0; blob < blobs().size(); ++blob)
    made.push_back(static_cast<char>(blob) + values(1) + std::string(separator) + values(2));
  return made;
}

void try_input(std::string_view input) {
  const detail::Blob& blob = *blobs()[take_byte(input) % blobs().size()];
  const auto parts = parts_of(input);
  if (parts.size() < 2) return;
  std::string value(parts[0]);
  if (wire::BlobChange hostile; detail::parse_message(parts[1], hostile))
    std::ignore = apply_change(blob, hostile, value);
  std::ignore = expand_floats(scope_of(blob), value = parts[1]);

  if (blob.is_map || detail::is_compact(parts[1])) return;
  wire::BlobChange change;
  describe_change(blob, parts[0], parts[1], detail::BlobBase::Expected, change);
  require(apply_change(blob, change, value = parts[0]) && value == parts[1], "our own change applies");
}

}  // namespace mayfly::fuzz
