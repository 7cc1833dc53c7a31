#include "room_list.h"

#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "net/conditioner.h"
#include "search_query.h"

namespace mayfly::tool {

using detail::Json;

namespace {

std::string list_properties(const RoomInfo& room) {
  std::string text;
  for (const auto& [key, value] : room.properties) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", key,
                        value.text() != nullptr ? *value.text() : fmt::to_string(*value.number()));
  }
  return text;
}

}  // namespace

RoomList::RoomList(ClientOptions options)
    : options_(std::move(options)),
      connector_(detail::with_conditions(detail::make_socket_network(), options_.link_conditions), nullptr, {}) {}

Json RoomList::describe(const std::string& search, Window window, TimePoint now) {
  refresh(now);
  Json list{{"isListed", answer_.has_value()}, {"total", 0}, {"rows", Json::array()}};
  if (answer_ && !*answer_) list["error"] = answer_->error().message;
  if (!answer_ || !*answer_) return list;

  const std::string wanted = fold_case(search);
  std::size_t total = 0;
  for (const RoomInfo& room : **answer_) {
    const std::string properties = list_properties(room);
    const std::string text = fmt::format("{}\n{}\n{}", room.name, room.type, properties);
    if (fold_case(text).find(wanted) == std::string::npos || !window.contains(total++)) continue;
    list["rows"].push_back({{"name", room.name},
                            {"type", room.type},
                            {"properties", properties},
                            {"seats", room.seats},
                            {"taken", room.taken}});
  }
  list["total"] = total;
  return list;
}

void RoomList::refresh(TimePoint now) {
  constexpr Duration period = std::chrono::seconds{2};
  if (!pending_ && (!answer_ || now - answered_at_ >= period)) pending_ = client_.list({});
  if (!pending_ || !pending_->ready()) return;
  answer_ = pending_->result();
  answered_at_ = now;
  pending_.reset();
}

}  // namespace mayfly::tool
