#include "palpate/inverse/map_grid.h"

#include <algorithm>
#include <cmath>

#include "palpate/inverse/parts.h"

namespace palpate::inverse {

MapGrid::MapGrid(const Problem& problem, bool plane_only) {
  const fem::Mesh& mesh = problem.domain->mesh();
  const fem::Extent body = fem::extent_of(mesh.nodes);
  fem::Extent view = problem.view;
  // Between and beside image planes, more is mapped than was measured.
  for (int cell = 0; problem.lines.size() == 3 && cell < mesh.cell_count(); ++cell) {
    if (!problem.seen[cell]) continue;
    // A quarter of a cell in from its faces, so that the outermost points are inside it.
    const double center = mesh.center(cell)[1];
    const double reach = std::abs(mesh.nodes[mesh.cell(cell)[0]][1] - center) - problem.cell_size / 4;
    for (const double y : {center - reach, center + reach}) view.include({view.low[0], y, view.low[2]});
  }
  const bool flat = plane_only && is_one_plane(problem);
  for (int axis = 0; axis < mesh.dimension(); axis += flat ? 2 : 1) {
    const double length = body.high[axis] - body.low[axis];
    const double count =
        std::max(2.0, std::round(length / problem.cell_size)) * (problem.lines.size() == 3 ? 2 : 1);
    const double step = spacing.emplace_back(length / count);
    const double first =
        std::clamp(std::floor((view.low[axis] - body.low[axis]) / step + 1e-6), 0.0, count - 2);
    const double end =
        std::clamp(std::ceil((view.high[axis] - body.low[axis]) / step - 1e-6), first + 2, count);
    std::vector<double>& centers = axes.emplace_back();
    for (int i = static_cast<int>(first); i < end; ++i) centers.push_back(body.low[axis] + (i + 0.5) * step);
  }
  points = fem::grid_points(flat ? fem::Axes{axes[0], {problem.view.low[1]}, axes[1]} : axes);
  for (const fem::Location& location : fem::locate(mesh, points)) {
    cells.push_back(location.cell >= 0 && problem.seen[location.cell] ? location.cell : -1);
  }
}

Array::Shape MapGrid::shape() const {
  Array::Shape result;
  for (const std::vector<double>& axis : axes) result.insert(result.begin(), axis.size());
  return result;
}

Array MapGrid::map(const std::function<double(std::size_t point)>& value) const {
  Array result = Array::filled(shape(), missing);
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (cells[point] >= 0) result.values[point] = value(point);
  }
  return result;
}

int MapGrid::neighbour(int point, int axis, int side) const {
  int stride = 1;
  for (int faster = 0; faster < axis; ++faster) stride *= static_cast<int>(axes[faster].size());
  const int size = static_cast<int>(axes[axis].size());
  const int index = point / stride % size + side;
  return index >= 0 && index < size && cells[point + side * stride] >= 0 ? point + side * stride : -1;
}

std::vector<double> MapGrid::cell_shares(std::span<const double> point_weights, int count) const {
  std::vector<double> shares(count);
  double total = 0;
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (cells[point] < 0) continue;
    shares[cells[point]] += point_weights[point];
    total += point_weights[point];
  }
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace palpate::inverse
