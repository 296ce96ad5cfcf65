#include "palpate/inverse/coverage.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "palpate/inverse/parts.h"
#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

/// A hole in the data is bridged up to this share of the view's size from its edge.
constexpr double bridged_share = 0.1;

/// Each cell takes the nearest measured cell that a neighbour knows of, until none changes.
std::vector<double> distances_to(const Problem& problem, const std::vector<bool>& measured) {
  std::vector<fem::Point> centers(measured.size());
  std::vector<int> nearest(measured.size(), -1);
  std::vector<double> distance(measured.size(), std::numeric_limits<double>::infinity());
  for (int cell = 0; cell < measured.size(); ++cell) {
    centers[cell] = problem.domain->mesh().center(cell);
    if (measured[cell]) std::tie(nearest[cell], distance[cell]) = std::pair(cell, 0.0);
  }
  bool changed = true;
  const auto offer = [&](int from, int to) {
    if (nearest[from] < 0 || distance[to] == 0) return;
    const double offered = fem::distance(centers[nearest[from]], centers[to]);
    if (offered >= distance[to]) return;
    std::tie(nearest[to], distance[to]) = std::pair(nearest[from], offered);
    changed = true;
  };
  while (std::exchange(changed, false)) {
    for (const Link& link : problem.links) offer(link.first, link.second);
    for (auto link = problem.links.rbegin(); link != problem.links.rend(); ++link)
      offer(link->second, link->first);
  }
  return distance;
}

/// How far in elevation an image plane speaks for the tissue: half way to the next plane, and as far as its
/// probe presses, up to a quarter of its depth. A lone plane must stand for the whole body.
double reach_of_planes(const Problem& problem) {
  if (is_one_plane(problem)) return 1e300;
  double reach = 0;
  std::vector<double> planes;
  for (const Setup& setup : problem.setups) {
    const fem::Axes& grid = setup.acquisition->displacements.grid;
    if (grid.size() < 3) continue;
    planes.insert(planes.end(), grid[1].begin(), grid[1].end());
    if (grid[1].size() == 1)
      reach = std::max(
          reach, std::min(setup.acquisition->probe->width[1] / 2, (grid[2].back() - grid[2].front()) / 4));
  }
  std::ranges::sort(planes);
  for (std::size_t i = 1; i < planes.size(); ++i) reach = std::max(reach, (planes[i] - planes[i - 1]) / 2);
  return reach;
}

}  // namespace

void find_coverage(Problem& problem) {
  const int cells = problem.domain->cell_count();
  std::vector<bool> measured(cells);
  double spacing = 0;
  double bridge = bridged_share * problem.view.typical_size();
  for (const Setup& setup : problem.setups) {
    const Displacements& data = setup.acquisition->displacements;
    spacing = std::max(spacing, point_spacing(data));
    // A cell may lie diagonally between points that were measured.
    if (data.keeps_gaps) bridge = std::min(bridge, 1.5 * spacing);
    for (int cell = 0; cell < cells; ++cell) {
      if (std::ranges::any_of(setup.sampling.points_in(cell),
                              [&](int point) { return is_measured(data, point); }))
        measured[cell] = true;
    }
  }
  problem.gap = distances_to(problem, measured);
  double reach = std::max(bridge, spacing);
  fem::Extent view = problem.view;
  if (problem.lines.size() == 3) {
    const double margin = reach_of_planes(problem);
    view.low[1] -= margin;
    view.high[1] += margin;
    reach = std::hypot(reach, margin + problem.cell_size);
  }
  for (int cell = 0; cell < cells; ++cell) {
    const bool bridged = problem.gap[cell] <= reach && view.contains(problem.domain->mesh().center(cell));
    problem.seen.push_back(measured[cell] || bridged);
    problem.gap[cell] = std::max(0.0, problem.gap[cell] - spacing);
  }
}

}  // namespace palpate::inverse
