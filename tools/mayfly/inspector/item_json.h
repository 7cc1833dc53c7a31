#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exchange.h"
#include "json/json.h"

namespace mayfly::tool {

/// An entity's id is a string in JSON, since JavaScript's numbers have 53 bits.
inline std::string entity_id(std::uint64_t id) { return std::to_string(id); }

/// Sets `key` to `value`, or sets "error" if `value` is an error.
void add_value(detail::Json& object, std::string_view key, Result<detail::Json> value);

/// The code comes from the file, and may not be a valid enumerator.
std::string_view status_name(std::uint32_t code);

/// The type of the value of an event, a request or a successful response. Null for any other item.
const detail::MessageType* payload_type(const Recording& recording, const Item& item,
                                        const std::optional<Exchange>& exchange);

/// All that an item says except its value. `exchange` is a command's, if it is known.
detail::Json outline_item(const Recording& recording, const Item& item, const std::optional<Exchange>& exchange);
/// Also has the value, except for an update.
detail::Json describe_item(const Recording& recording, const Item& item, const std::optional<Exchange>& exchange);

}  // namespace mayfly::tool
