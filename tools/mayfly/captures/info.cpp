#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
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
  return {Json::Kind::Number, fmt::format("{:.3f}", nanoseconds / 1e9)};
}

Json list_clients(const Playback& playback, Summary& summary) {
  Json list = Json::list();
  for (const capture::Index::Connection& connection : playback.index().connections()) {
    const auto& [address, traffic, end] = summary.clients[connection.number()];
    Json& row = list.items.emplace_back(Json::object());
    row.add("number", Json::number(connection.number()))
        .add("name", Json::string(connection.name()))
        .add("address", Json::string(address))
        .add("first_tick", Json::number(connection.first_tick()))
        .add("last_tick", Json::number(connection.last_tick()))
        .add("bytes_sent", Json::number(traffic.bytes_sent))
        .add("bytes_received", Json::number(traffic.bytes_received))
        .add("end", end ? Json::string(to_string(*end)) : Json{});
    if (playback.header().is_clients()) row.add("session", Json::string(connection.session_id()));
  }
  return list;
}

Json list_components(const Summary& summary) {
  std::vector<std::pair<std::string, Traffic>> components(summary.components.begin(), summary.components.end());
  std::ranges::sort(components, [](const auto& left, const auto& right) {
    const auto total = [](const auto& row) { return row.second.bytes_sent + row.second.bytes_received; };
    return total(left) != total(right) ? total(left) > total(right) : left.first < right.first;
  });
  Json list = Json::list();
  for (const auto& [name, traffic] : components) {
    list.items.push_back(Json::object()
                             .add("name", Json::string(name))
                             .add("bytes_sent", Json::number(traffic.bytes_sent))
                             .add("bytes_received", Json::number(traffic.bytes_received)));
  }
  return list;
}

Json list_marks(const Playback& playback) {
  Json list = Json::list();
  for (const capture::Mark& mark : playback.index().marks()) {
    list.items.push_back(Json::object()
                             .add("tick", Json::number(mark.tick()))
                             .add("seconds", seconds_since_start(playback, mark.time()))
                             .add("text", Json::string(mark.text())));
  }
  return list;
}

Json list_settings(const capture::Header& header) {
  Json list = Json::list();
  for (const capture::Header::Setting& setting : header.settings()) {
    list.items.push_back(
        Json::object().add("key", Json::string(setting.key())).add("value", Json::string(setting.value())));
  }
  return list;
}

Json describe_capture(Playback& playback) {
  const capture::Header& header = playback.header();
  const capture::Index& index = playback.index();
  const bool has_connection = header.is_clients() && !index.connections().empty();
  const std::chrono::sys_seconds started{std::chrono::seconds{header.started_unix_ms() / 1000}};
  Summary summary = summarize(playback);
  return Json::object()
      .add("recorded_by", Json::string(header.is_clients() ? "client" : "server"))
      .add("format_version", Json::number(header.version()))
      .add("file_bytes", Json::number(playback.file().size()))
      .add("whole", Json::boolean(playback.file().warning().empty()))
      .add("build", Json::string_or_null(header.build_id()))
      .add("session", Json::string_or_null(has_connection ? index.connections(0).session_id() : header.session_id()))
      .add("started", Json::string(fmt::format("{:%FT%TZ}", fmt::gmtime(started.time_since_epoch().count()))))
      .add("seconds", seconds_since_start(playback, index.end().time()))
      .add("first_tick", Json::number(has_connection ? index.connections(0).first_tick() : playback.ticks().first))
      .add("last_tick", Json::number(index.end().tick()))
      .add("frames", Json::number(index.end().frame() - playback.start().frame()))
      .add("keyframes", Json::number(static_cast<std::uint64_t>(index.keyframes_size())))
      .add("settings", list_settings(header))
      .add("clients", list_clients(playback, summary))
      .add("components", list_components(summary))
      .add("marks", list_marks(playback));
}

std::string cell_of(const Json& value) { return value.kind == Json::Kind::Null ? "-" : detail::printable(value.text); }

std::string heading_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

/// `rows` are objects with the same keys.
void print_table(const std::vector<Json>& rows, const Terminal& terminal) {
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < rows.front().items.size(); ++column) {
    std::vector<std::string> cells{heading_of(rows.front().items[column].key)};
    for (const Json& row : rows) cells.push_back(cell_of(row.items[column]));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    const bool is_number = rows.front().items[column].kind == Json::Kind::Number;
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
    terminal.print(to_text(info));
    return;
  }
  for (const Json& member : info.items) {
    if (member.kind != Json::Kind::List) {
      terminal.print(fmt::format("{:<16}{}", heading_of(member.key), cell_of(member)));
    } else if (!member.items.empty()) {
      terminal.print("");
      terminal.print(member.key);
      print_table(member.items, terminal);
    }
  }
}

}  // namespace mayfly::tool
