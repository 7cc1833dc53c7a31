#include "debug_graphs.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace mayfly::detail {
namespace {

constexpr Seconds sample_period{0.1};
constexpr std::size_t kept_samples = 100;
constexpr std::size_t listed_systems = 6;

// In pixels.
constexpr double panel_width = 220;
constexpr double panel_margin = 8;
constexpr double row_height = 15;
constexpr double graph_height = 26;

}  // namespace

void DebugGraphs::Series::add(double value) {
  values.push_back(value);
  if (values.size() > kept_samples) values.pop_front();
}

void DebugGraphs::draw(Seconds dt) {
  elapsed_ += dt;
  if (elapsed_ >= sample_period) take_sample();

  std::vector graphs{&received_, &sent_, &systems_};
  if (clock_ != nullptr) graphs.insert(graphs.begin(), {&round_trip_, &delay_});
  const Vec2 size = Vec2{panel_width, static_cast<double>(graphs.size()) * (row_height + graph_height + 4) +
                                          listed_systems * row_height} +
                    2 * panel_margin;
  painter_.paint({Rect{size}, rgb(0x000000, 0.7F), panel_margin + size / 2.0});
  Vec2 at{2 * panel_margin};
  for (const Series* series : graphs) draw_series(*series, at);
  for (const auto& [time, name] : costliest_) {
    constexpr std::size_t longest_name = 26;
    painter_.paint({Text{name.substr(0, longest_name), 11, 0}, systems_.color, at + Vec2{0, row_height / 2}});
    painter_.paint({Text{fmt::format("{:.2f}", time), 11, 1}, systems_.color, at + Vec2{panel_width, row_height / 2}});
    at.y += row_height;
  }
}

void DebugGraphs::take_sample() {
  const double seconds = std::exchange(elapsed_, {}).count();
  const Traffic before = std::exchange(traffic_, peer_.traffic());
  received_.add(static_cast<double>(traffic_.bytes_received - before.bytes_received) / 1000 / seconds);
  sent_.add(static_cast<double>(traffic_.bytes_sent - before.bytes_sent) / 1000 / seconds);
  if (clock_ != nullptr) {
    round_trip_.add(clock_->round_trip().count() * 1000);
    delay_.add(clock_->delay().count() * 1000);
  }
  costliest_.clear();
  double total = 0;
  for (const auto& [name, time] : std::exchange(spent_, {})) {
    total += costliest_.emplace_back(Seconds(time).count() * 1000 / seconds, name).first;
  }
  systems_.add(total);
  std::ranges::sort(costliest_, std::greater{});
  costliest_.resize(std::min(costliest_.size(), listed_systems));
}

void DebugGraphs::draw_series(const Series& series, Vec2& at) {
  const double latest = series.values.empty() ? 0 : series.values.back();
  const double peak = series.values.empty() ? 0 : std::ranges::max(series.values);
  const Vec2 middle = at + Vec2{0, row_height / 2};
  painter_.paint({Text{fmt::format("{} {:.1f} {}", series.name, latest, series.unit), 12, 0}, series.color, middle});
  painter_.paint({Text{fmt::format("peak {:.1f}", peak), 11, 1}, rgb(0x9E9E9E), middle + Vec2{panel_width, 0}});
  at.y += row_height + graph_height;

  constexpr double bar_width = panel_width / kept_samples;
  Vec2 foot = at + Vec2{panel_width - bar_width * (static_cast<double>(series.values.size()) - 0.5), 0};
  for (const double value : series.values) {
    if (value > 0)
      painter_.stroke(foot, foot - Vec2{0, graph_height * value / peak}, bar_width,
                      series.color * Color{1, 1, 1, 0.6F});
    foot.x += bar_width;
  }
  at.y += 4;
}

}  // namespace mayfly::detail
