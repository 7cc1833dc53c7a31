#include "cell_map.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "mayfly/zone.pb.h"

namespace mayfly::detail {
namespace {

using LoadedCell = std::pair<Cell, std::uint64_t>;

struct Share {
  CellBox box;
  std::vector<LoadedCell> cells;
};

/// The cells below `at` on that axis are on one side.
struct Cut {
  std::size_t axis;
  std::int32_t at;
};

/// Across the longest side of the cells that are in use, which keeps the border short.
std::optional<Cut> cut_by_load(std::vector<LoadedCell>& cells, double fraction) {
  if (cells.empty()) return std::nullopt;
  const auto along = [](std::size_t axis) { return [axis](const LoadedCell& cell) { return cell.first.at(axis); }; };
  const auto spread = [&](std::size_t axis) {
    const auto [least, most] = std::ranges::minmax(cells | std::views::transform(along(axis)));
    return most - least;
  };
  const std::size_t axis = std::ranges::max({std::size_t{0}, std::size_t{2}, std::size_t{1}}, {}, spread);
  std::ranges::sort(cells, {}, along(axis));
  double wanted = 0;
  for (const auto& [cell, load] : cells) wanted += fraction * static_cast<double>(load);

  std::optional<Cut> best;
  double least_error = INFINITY;
  double below = 0;
  for (std::size_t next = 1; next < cells.size(); ++next) {
    below += static_cast<double>(cells[next - 1].second);
    const std::int32_t low = cells[next - 1].first.at(axis);
    const std::int32_t high = cells[next].first.at(axis);
    if (low == high || std::abs(below - wanted) >= least_error) continue;
    least_error = std::abs(below - wanted);
    best = {axis, low + (high - low + 1) / 2};
  }
  return best;
}

/// For a box with at most one cell in use.
Cut cut_near_origin(const CellBox& box) {
  const auto width = [&box](std::size_t axis) { return box.high.at(axis) - box.low.at(axis); };
  const std::size_t axis = width(0) + width(2) == 0 ? 1 : (width(0) >= width(2) ? 0 : 2);
  return {axis, std::max(box.low.at(axis) + 1, std::min(0, box.high.at(axis)))};
}

void divide(Share whole, std::size_t count, std::vector<Share>& shares) {
  if (count == 1) return shares.push_back(std::move(whole));
  const std::size_t lower_count = count / 2;
  const Cut cut = cut_by_load(whole.cells, static_cast<double>(lower_count) / static_cast<double>(count))
                      .value_or(cut_near_origin(whole.box));
  Share lower{whole.box, {}};
  Share upper{whole.box, {}};
  lower.box.high.at(cut.axis) = cut.at - 1;
  upper.box.low.at(cut.axis) = cut.at;
  for (const LoadedCell& cell : whole.cells) (cell.first.at(cut.axis) < cut.at ? lower : upper).cells.push_back(cell);
  divide(std::move(lower), lower_count, shares);
  divide(std::move(upper), count - lower_count, shares);
}

}  // namespace

std::string encode_loads(const CellLoads& loads) {
  constexpr std::size_t most_cells = 4096;
  const std::size_t stride = loads.size() / most_cells + 1;
  zone::CellLoads message;
  std::uint64_t load = 0;
  std::size_t left = loads.size();
  for (const auto& [cell, count] : loads) {
    load += count;
    if (--left % stride != 0) continue;
    message.mutable_numbers()->Add(cell.begin(), cell.end());
    message.add_numbers(static_cast<std::int32_t>(std::exchange(load, 0)));
  }
  return message.SerializeAsString();
}

void add_encoded_loads(const std::string& bytes, CellLoads& loads) {
  zone::CellLoads message;
  if (!message.ParseFromString(bytes)) return;
  const auto& numbers = message.numbers();
  for (int first = 0; first + 3 < numbers.size(); first += 4)
    loads[{numbers[first], numbers[first + 1], numbers[first + 2]}] += static_cast<std::uint32_t>(numbers[first + 3]);
}

CellMap CellMap::plan(std::span<const ServerId> servers, const CellLoads& loads, const CellMap& before) {
  std::vector<Share> shares;
  if (!servers.empty()) divide({{}, {loads.begin(), loads.end()}}, servers.size(), shares);

  // The load that stays where it is, for each pair of a share and a server.
  std::vector<std::tuple<std::uint64_t, std::size_t, ServerId>> pairs;
  for (std::size_t share = 0; share < shares.size(); ++share) {
    std::map<ServerId, std::uint64_t> kept;
    for (const auto& [cell, load] : shares[share].cells) kept[before.owner_of(cell)] += load;
    for (const ServerId server : servers) pairs.emplace_back(~kept[server], share, server);
  }
  std::ranges::sort(pairs);
  CellMap map;
  std::vector<bool> is_given(shares.size());
  for (const auto& [rank, share, server] : pairs) {
    if (!is_given[share]) is_given[share] = map.regions_.emplace(server, shares[share].box).second;
  }
  return map;
}

CellMap CellMap::decode(const std::string& bytes) {
  CellMap map;
  zone::CellMap message;
  if (!message.ParseFromString(bytes)) return map;
  for (const zone::CellMap::Region& region : message.regions()) {
    const auto& bounds = region.bounds();
    if (bounds.size() == 6)
      map.regions_[region.server()] = {{bounds[0], bounds[1], bounds[2]}, {bounds[3], bounds[4], bounds[5]}};
  }
  return map;
}

std::string CellMap::encode() const {
  zone::CellMap message;
  for (const auto& [server, box] : regions_) {
    zone::CellMap::Region& region = *message.add_regions();
    region.set_server(server);
    for (const Cell& corner : {box.low, box.high}) region.mutable_bounds()->Add(corner.begin(), corner.end());
  }
  return message.SerializeAsString();
}

ServerId CellMap::owner_of(const Cell& cell) const {
  const auto found = std::ranges::find_if(regions_, [&](const auto& region) { return region.second.contains(cell); });
  return found != regions_.end() ? found->first : 0;
}

std::optional<CellBox> CellMap::region_of(ServerId server) const {
  const auto found = regions_.find(server);
  return found != regions_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<ServerId> CellMap::servers() const {
  const auto keys = std::views::keys(regions_);
  return {keys.begin(), keys.end()};
}

std::uint64_t CellMap::heaviest_load(const CellLoads& loads) const {
  std::map<ServerId, std::uint64_t> totals;
  std::uint64_t heaviest = 0;
  for (const auto& [cell, load] : loads) heaviest = std::max(heaviest, totals[owner_of(cell)] += load);
  return heaviest;
}

}  // namespace mayfly::detail
