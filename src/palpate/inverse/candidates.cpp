#include "palpate/inverse/candidates.h"

#include <algorithm>
#include <cmath>

#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

// In 2-D every node may be measured, so the work goes by the cube of these.
constexpr double planning_cells_in_2d = 700;
constexpr double planning_cells_in_3d = 1700;

/// Even shifts along one axis that keep the probe and its view on the body, and move by at least a fortieth
/// of it.
std::vector<double> shifts_along(const Acquisition& acquisition, const Body& body, int axis, double most) {
  const Extent view = measured_extent(acquisition.displacements);
  const Probe& probe = *acquisition.probe;
  const double half = probe.width[axis] < body.size[axis] ? probe.width[axis] / 2 : 0;
  const double low = -std::min(view.low[axis], probe.center[axis] - half);
  const double high = body.size[axis] - std::max(view.high[axis], probe.center[axis] + half);
  const double intervals = std::min(most - 1, 2 * std::floor((high - low) / body.size[axis] * 20));
  if (intervals < 2) return {0};
  std::vector<double> shifts;
  for (int i = 0; i <= intervals; ++i) shifts.push_back(std::lerp(low, high, i / intervals));
  return shifts;
}

void shift(Acquisition& acquisition, int axis, double distance) {
  acquisition.probe->center[axis] += distance;
  for (fem::Point& point : acquisition.displacements.points) point[axis] += distance;
  if (acquisition.displacements.grid.empty()) return;
  for (double& coordinate : acquisition.displacements.grid[axis]) coordinate += distance;
}

}  // namespace

Study with_candidates(Study study) {
  const Acquisition last = study.acquisitions.back();
  const Body& body = *study.body;
  const bool solid = body.dimension() == 3;
  const bool has_room = !solid || body.size[0] > 1.5 * last.probe->width[0];
  for (const double lateral : has_room ? shifts_along(last, body, 0, solid ? 3 : 11) : std::vector{0.0}) {
    for (const double elevational : solid ? shifts_along(last, body, 1, 15) : std::vector{0.0}) {
      Acquisition& moved = study.acquisitions.emplace_back(last);
      shift(moved, 0, lateral);
      if (solid) shift(moved, 1, elevational);
    }
  }
  return study;
}

double planning_cell_size(const Study& study) {
  double size = 1;
  for (const double length : study.body->size) size *= length;
  return study.body->dimension() == 2 ? std::sqrt(size / planning_cells_in_2d)
                                      : std::cbrt(size / planning_cells_in_3d);
}

}  // namespace palpate::inverse
