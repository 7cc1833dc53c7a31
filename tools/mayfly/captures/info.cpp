#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/printable.h"
#include "json/json.h"
#include "opening.h"
#include "summary.h"

namespace mayfly::tool {
namespace {

using detail::Json;
using detail::Playback;

Json seconds_since_start(const Playback& playback, std::int64_t time) {
  const double nanoseconds = static_cast<double>(time) - static_cast<double>(playback.start().time());
  return detail::verbatim_number(fmt::format("{:.3f}", nanoseconds / 1e9));
}

Json list_clients(const Playback& playback, Summary& summary) {
  Json list = Json::array();
  for (const capture::Index::Connection& connection : playback.index().connections()) {
    const auto& [address, traffic, end] = summary.clients[connection.number()];
    Json row{{"number", connection.number()},
             {"name", connection.name()},
             {"address", address},
             {"first_tick", connection.first_tick()},
             {"last_tick", connection.last_tick()},
             {"bytes_sent", traffic.bytes_sent},
             {"bytes_received", traffic.bytes_received},
             {"end", end ? Json(to_string(*end)) : Json()}};
    if (playback.header().is_clients()) row["session"] = connection.session_id();
    list.push_back(std::move(row));
  }
  return list;
}

Json list_components(const Summary& summary) {
  std::vector<std::pair<std::string, Traffic>> components(summary.components.begin(), summary.components.end());
  std::ranges::sort(components, [](const auto& left, const auto& right) {
    const auto total = [](const auto& row) { return row.second.bytes_sent + row.second.bytes_received; };
    return total(left) != total(right) ? total(left) > total(right) : left.first < right.first;
  });
  Json list = Json::array();
  for (const auto& [name, traffic] : components) {
    list.push_back({{"name", name}, {"bytes_sent", traffic.bytes_sent}, {"bytes_received", traffic.bytes_received}});
  }
  return list;
}

Json list_marks(const Playback& playback) {
  Json list = Json::array();
  for (const capture::Mark& mark : playback.index().marks()) {
    list.push_back(
        {{"tick", mark.tick()}, {"seconds", seconds_since_start(playback, mark.time())}, {"text", mark.text()}});
  }
  return list;
}

Json list_settings(const capture::Header& header) {
  Json list = Json::array();
  for (const capture::Header::Setting& setting : header.settings()) {
    list.push_back(Json{{"key", setting.key()}, {"value", setting.value()}});
  }
  return list;
}

Json describe_capture(Playback& playback) {
  const capture::Header& header = playback.header();
  const capture::Index& index = playback.index();
  const bool has_connection = header.is_clients() && !index.connections().empty();
  const std::chrono::sys_seconds started{std::chrono::seconds{header.started_unix_ms() / 1000}};
  Summary summary = summarize(playback);
  return {{"recorded_by", header.is_clients() ? "client" : "server"},
          {"format_version", header.version()},
          {"file_bytes", playback.file().size()},
          {"whole", playback.file().warning().empty()},
          {"build", detail::string_or_null(header.build_id())},
          {"session", detail::string_or_null(has_connection ? index.connections(0).session_id() : header.session_id())},
          {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(started.time_since_epoch().count()))},
          {"seconds", seconds_since_start(playback, index.end().time())},
          {"first_tick", has_connection ? index.connections(0).first_tick() : playback.ticks().first},
          {"last_tick", index.end().tick()},
          {"frames", index.end().frame() - playback.start().frame()},
          {"keyframes", index.keyframes_size()},
          {"settings", list_settings(header)},
          {"clients", list_clients(playback, summary)},
          {"components", list_components(summary)},
          {"marks", list_marks(playback)}};
}

std::string cell_of(const Json& value) { return value.is_null() ? "-" : detail::printable(detail::scalar_text(value)); }

std::string heading_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

/// `rows` are objects with the same keys.
void print_table(const Json& rows, const Terminal& terminal) {
  std::vector<std::string> lines(rows.size() + 1);
  for (const auto& [key, first] : detail::members_of(rows.front())) {
    std::vector<std::string> cells{heading_of(key)};
    for (const Json& row : rows) cells.push_back(cell_of(row.at(key)));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    const bool is_number = !first.is_string() && !first.is_null();
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] +=
          is_number ? fmt::format("  {:>{}}", cells[line], width) : fmt::format("  {:<{}}", cells[line], width);
    }
  }
  for (const std::string& line : lines) terminal.print(line.substr(0, line.find_last_not_of(' ') + 1));
}

}  // namespace

void print_info(const std::string& file, bool as_json, const Terminal& terminal) {
  const Json info = describe_capture(*open_capture(file, terminal));
  if (as_json) {
    terminal.print(detail::to_text(info));
    return;
  }
  for (const auto& [key, member] : detail::members_of(info)) {
    if (!member.is_array()) {
      terminal.print(fmt::format("{:<16}{}", heading_of(key), cell_of(member)));
    } else if (!member.empty()) {
      terminal.print("");
      terminal.print(key);
      print_table(member, terminal);
    }
  }
}

}  // namespace mayfly::tool
