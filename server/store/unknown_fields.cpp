#include "unknown_fields.h"

#include <map>
#include <set>
#include <vector>

#include "schema/canonical.h"
#include "schema/walk.h"

namespace mayfly::detail {
namespace {

/// The occurrences of one field that is a message.
using Payloads = std::vector<std::string_view>;

bool holds_message(const FieldType* field, const WireField& wire) {
  return field != nullptr && field->message != nullptr && wire.type == WireType::Delimited;
}

MessageType key_of_entry(const FieldType& map) {
  return {{}, {{.number = map_key_number, .name = {}, .type = map.key_type}}};
}

MessageType whole_entry(const FieldType& map) {
  MessageType entry = key_of_entry(map);
  entry.fields.push_back({.number = map_value_number, .name = {}, .type = map.type, .message = map.message});
  return entry;
}

std::string joined(const Payloads& pieces) {
  std::string bytes;
  for (const std::string_view piece : pieces) bytes += piece;
  return bytes;
}

std::string known_part(const MessageType& type, std::string_view bytes) {
  std::string known;
  append_canonical(type, bytes, known);
  return known;
}

/// For each fresh element, the matching old element or an empty view. Elements match on the fields in `identity`.
Payloads pair_up(const MessageType& identity, Payloads old, const Payloads& fresh, bool may_go_by_position) {
  std::multimap<std::string, std::size_t> unpaired;
  for (std::size_t index = 0; index < old.size(); ++index) unpaired.emplace(known_part(identity, old[index]), index);
  Payloads partners(fresh.size());
  std::vector<std::size_t> changed;
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    const std::string known = known_part(identity, fresh[index]);
    const auto same = unpaired.lower_bound(known);
    if (same == unpaired.end() || same->first != known) {
      changed.push_back(index);
      continue;
    }
    partners[index] = std::exchange(old[same->second], {});
    unpaired.erase(same);
  }
  if (!may_go_by_position || old.size() != fresh.size()) return partners;
  for (const std::size_t index : changed) partners[index] = old[index];
  return partners;
}

void append_merged(const FieldType& field, const Payloads& old, const Payloads& fresh, ContainedUnknownFields carrying,
                   std::string& out) {
  const FieldTable* member =
      field.flattens() && carrying.table != nullptr ? find_field(carrying.table->fields, field.number) : nullptr;
  const MessageTable* table = member != nullptr ? &member->message() : nullptr;
  const ContainedUnknownFields inner{carrying.in_blobs, table, table != nullptr && table->unknown_fields != nullptr};
  const auto append = [&](const MessageType& type, std::string_view old_one, std::string_view fresh_one) {
    DelimitedField delimited(out, field.number);
    out += keep_unknown_fields(type, old_one, fresh_one, inner);
    delimited.empty() && field.flattens() ? delimited.discard() : delimited.finish();
  };
  if (carrying.in_blobs && !field.flattens()) {
    for (const std::string_view value : fresh) {
      DelimitedField delimited(out, field.number);
      out += value;
      delimited.finish();
    }
  } else if (field.shape == Shape::Map) {
    const MessageType entry = whole_entry(field);
    const Payloads partners = pair_up(key_of_entry(field), old, fresh, /*may_go_by_position=*/false);
    for (std::size_t index = 0; index < fresh.size(); ++index) append(entry, partners[index], fresh[index]);
  } else if (field.shape == Shape::Repeated) {
    const Payloads partners = pair_up(*field.message, old, fresh, /*may_go_by_position=*/true);
    for (std::size_t index = 0; index < fresh.size(); ++index) append(*field.message, partners[index], fresh[index]);
  } else if (field.flattens() || !fresh.empty()) {
    append(*field.message, joined(old), joined(fresh));
  }
}

/// `seen` holds the types inside blobs that have already been checked.
bool carries_all(const MessageType& type, const MessageTable& table, bool is_in_blob,
                 std::set<const MessageType*>& seen) {
  // The standard and well-known types that games use as values never gain fields.
  if (type.name.starts_with("mayfly.") || type.name.starts_with("google.protobuf.")) return true;
  if (is_in_blob && !seen.insert(&type).second) return true;
  if (is_in_blob && table.unknown_fields == nullptr) return false;
  return std::ranges::all_of(type.fields, [&](const FieldType& field) {
    const FieldTable* member = find_field(table.fields, field.number);
    return field.message == nullptr || member == nullptr ||
           carries_all(*field.message, member->message(), is_in_blob || !field.flattens(), seen);
  });
}

}  // namespace

bool carries_unknown_fields(const MessageType& type, const MessageTable& table) {
  std::set<const MessageType*> seen;
  return carries_all(type, table, /*is_in_blob=*/false, seen);
}

bool has_unknown_fields(const MessageType& type, std::string_view bytes) {
  return !walk_message(type, bytes, [](const FieldType* field, const WireField& /*wire*/) { return field != nullptr; });
}

std::string keep_unknown_fields(const MessageType& type, std::string_view old, std::string_view fresh,
                                ContainedUnknownFields carrying) {
  if (!has_unknown_fields(type, old)) return std::string(fresh);
  const bool has_own = carrying.at_this_level ||
                       !each_field(fresh, [&type](const WireField& wire) { return type.find(wire.number) != nullptr; });
  // Unknown fields go first, so that a oneof case set in `fresh` overrides an earlier, unknown case.
  std::string out;
  std::map<std::uint32_t, std::pair<Payloads, Payloads>> messages;
  each_field(old, [&](const WireField& wire) {
    const FieldType* field = type.find(wire.number);
    if (field == nullptr && !has_own) out += wire.bytes;
    if (holds_message(field, wire)) messages[wire.number].first.push_back(wire.payload);
    return true;
  });
  each_field(fresh, [&](const WireField& wire) {
    holds_message(type.find(wire.number), wire) ? messages[wire.number].second.push_back(wire.payload)
                                                : void(out += wire.bytes);
    return true;
  });
  for (const auto& [number, payloads] : messages)
    append_merged(*type.find(number), payloads.first, payloads.second, carrying, out);
  return out;
}

}  // namespace mayfly::detail
