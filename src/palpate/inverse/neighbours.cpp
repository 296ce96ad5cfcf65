#include "palpate/inverse/neighbours.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace palpate::inverse {

std::vector<int> each_cell(const fem::Domain& domain) {
  std::vector<int> parts(domain.cell_count());
  std::iota(parts.begin(), parts.end(), 0);
  return parts;
}

std::vector<Link> find_links(const fem::Domain& domain, std::span<const int> part_of_cell, double cell_size) {
  const fem::Mesh& mesh = domain.mesh();
  std::vector<int> ends(mesh.node_count() + 1);
  for (const int node : mesh.connectivity) ++ends[node + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<int> cells_at(mesh.connectivity.size());
  std::vector<int> filled = ends;

  std::vector<Link> links;
  std::vector<int> earlier;  // Cells before this one, once for each node that they share with it.
  for (int cell = 0; cell < mesh.cell_count(); ++cell) {
    earlier.clear();
    for (const int node : mesh.cell(cell)) {
      earlier.insert(earlier.end(), &cells_at[ends[node]], &cells_at[filled[node]]);
      cells_at[filled[node]++] = cell;
    }
    for (auto other = earlier.begin(); other != earlier.end(); ++other) {
      const auto [first, second] = std::minmax(part_of_cell[*other], part_of_cell[cell]);
      if (first < 0 || first == second || std::count(other, earlier.end(), *other) != mesh.dimension())
        continue;
      const double distance = fem::distance(mesh.center(cell), mesh.center(*other));
      const double size = (domain.cell_size(cell) + domain.cell_size(*other)) / 2;
      links.push_back(
          {first, second, size / (distance * distance) / (mesh.dimension() == 3 ? cell_size : 1)});
    }
  }

  std::ranges::stable_sort(links, {}, [](const Link& link) { return std::pair(link.second, link.first); });
  std::vector<Link> merged;
  for (const Link& link : links) {
    if (!merged.empty() && merged.back().first == link.first && merged.back().second == link.second) {
      merged.back().conductance += link.conductance;
    } else {
      merged.push_back(link);
    }
  }
  return merged;
}

std::vector<double> shared_between_parts(const std::vector<Link>& links, std::span<const double> values,
                                         std::size_t parts) {
  std::vector<double> sums(parts);
  for (std::size_t i = 0; i < links.size(); ++i) {
    sums[links[i].first] += links[i].conductance * values[i] / 2;
    sums[links[i].second] += links[i].conductance * values[i] / 2;
  }
  return sums;
}

std::vector<double> roughness(const std::vector<Link>& links, std::span<const double> field) {
  std::vector<double> squares;
  squares.reserve(links.size());
  for (const Link& link : links) squares.push_back(std::pow(field[link.first] - field[link.second], 2));
  return shared_between_parts(links, squares, field.size());
}

std::vector<double> smoothed(const std::vector<Link>& links, std::vector<double> values, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    const std::vector<double> before = values;
    for (const Link& link : links) {
      const double flow = (before[link.second] - before[link.first]) / 8;
      values[link.first] += flow;
      values[link.second] -= flow;
    }
  }
  return values;
}

std::vector<double> sharpened(const std::vector<Link>& links, const std::vector<double>& values) {
  std::vector<double> least = values;
  std::vector<double> most = values;
  for (const Link& link : links) {
    for (const auto& [own, other] : {std::pair(link.first, link.second), {link.second, link.first}}) {
      least[own] = std::min(least[own], values[other]);
      most[own] = std::max(most[own], values[other]);
    }
  }
  std::vector<double> result = smoothed(links, values, 1);
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = (values[i] + std::clamp(2 * values[i] - result[i], least[i], most[i])) / 2;
  return result;
}

}  // namespace palpate::inverse
