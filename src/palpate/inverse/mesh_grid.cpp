#include "palpate/inverse/mesh_grid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "palpate/inverse/grips.h"

namespace palpate::inverse {
namespace {

constexpr int coarsest_cells = 1000;
constexpr double most_raster_units = 2e6;

/// The lines of a mesh that fills a box with a grid; otherwise none.
fem::Axes grid_lines(const fem::Mesh& mesh) {
  const double slack = 1e-3 * typical_cell_size(mesh);
  fem::Axes lines(mesh.dimension());
  double nodes = 1;
  double cells = 1;
  for (int axis = 0; axis < mesh.dimension(); ++axis) {
    std::vector<double>& own = lines[axis];
    for (const fem::Point& node : mesh.nodes) own.push_back(node[axis]);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end(), [&](double a, double b) { return b - a < slack; }),
              own.end());
    nodes *= static_cast<double>(own.size());
    cells *= static_cast<double>(own.size() - 1);
  }
  return nodes == mesh.node_count() && cells == mesh.cell_count() ? lines : fem::Axes();
}

/// Every `stride`th line, and those at which a grip or a pressure ends.
fem::Axes thinned(const Study& study, fem::Axes lines, std::size_t stride) {
  for (std::size_t axis = 0; axis < lines.size(); ++axis) {
    const std::vector<double> all = std::exchange(lines[axis], {});
    std::vector<bool> kept(all.size());
    const auto keep = [&](const Ranges& range) {
      const double slack = 2e-3 * (all[1] - all[0]);
      kept[std::ranges::lower_bound(all.begin(), all.end() - 1, range[axis][0] - slack) - all.begin()] = true;
      kept[std::ranges::upper_bound(all.begin() + 1, all.end(), range[axis][1] + slack) - all.begin() - 1] =
          true;
    };
    for (const Acquisition& acquisition : study.acquisitions) {
      for (const Grip& grip : acquisition.grips) keep(grip.range);
      for (const Pressure& pressure : acquisition.pressures) keep(pressure.range);
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (kept[i] || i % stride == 0 || i + 1 == all.size()) lines[axis].push_back(all[i]);
    }
  }
  return lines;
}

fem::Axes raster_lines(const fem::Mesh& mesh, double cell_size) {
  const fem::Extent extent = fem::extent_of(mesh.nodes);
  const double side =
      std::max(cell_size / 2, extent.typical_size() / std::pow(most_raster_units, 1.0 / mesh.dimension()));
  fem::Axes lines(mesh.dimension());
  for (int axis = 0; axis < mesh.dimension(); ++axis) {
    const double count = std::ceil((extent.high[axis] - extent.low[axis]) / side);
    for (int i = 0; i <= count; ++i)
      lines[axis].push_back(std::lerp(extent.low[axis], extent.high[axis], i / count));
  }
  return lines;
}

}  // namespace

std::vector<double> mesh_cell_sizes(const Study& study) {
  const fem::Mesh& mesh = *study.body->mesh;
  std::vector<double> sizes = {typical_cell_size(mesh)};
  if (grid_lines(mesh).empty()) return sizes;
  const int ratio = 1 << mesh.dimension();
  for (int cells = mesh.cell_count() / ratio; cells >= coarsest_cells; cells /= ratio)
    sizes.insert(sizes.begin(), 2 * sizes.front());
  return sizes;
}

fem::Mesh coarsened(const Study& study, double cell_size) {
  const fem::Mesh& own = *study.body->mesh;
  const long stride = std::lround(cell_size / typical_cell_size(own));
  const fem::Axes lines = stride > 1 ? grid_lines(own) : fem::Axes();
  return lines.empty() ? own : fem::box_mesh(thinned(study, lines, stride));
}

Field::Level level_of_cells(const Problem& problem, std::span<const double> values) {
  const fem::Mesh& mesh = problem.domain->mesh();
  Field::Level level{.lines = grid_lines(mesh)};
  if (level.lines.empty()) level.lines = raster_lines(mesh, problem.cell_size);
  const fem::Mesh raster = fem::box_mesh(level.lines);
  for (const fem::Location& location : fem::locate(mesh, raster.centers()))
    level.weights.push_back(location.cell < 0 ? missing : values[location.cell]);
  for (int cell = 0; cell < mesh.cell_count(); ++cell)
    level.for_units(mesh.center(cell), [&](std::size_t unit, double) { level.weights[unit] = values[cell]; });

  // Outside the body each unit takes a neighbour's value, so that a point on a curved edge has a near one.
  std::vector<double>& weights = level.weights;
  for (bool has_gap = true; std::exchange(has_gap, false);) {
    const std::vector<double> before = weights;
    for (std::size_t unit = 0; unit < weights.size(); ++unit) {
      std::size_t stride = 1;
      for (const std::vector<double>& lines : level.lines) {
        const std::size_t count = lines.size() - 1;
        if (std::isnan(weights[unit]) && unit / stride % count > 0) weights[unit] = before[unit - stride];
        if (std::isnan(weights[unit]) && unit / stride % count + 1 < count)
          weights[unit] = before[unit + stride];
        stride *= count;
      }
      has_gap |= std::isnan(weights[unit]);
    }
  }
  return level;
}

}  // namespace palpate::inverse
