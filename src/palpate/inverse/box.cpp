#include "palpate/inverse/box.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace palpate::inverse {
namespace {

constexpr double growth = 1.25;

/// Linear cells cannot follow the singular strain at a punch's edge, so a punch acts as if it reached this
/// much of a cell beyond its last node. Ending it that far short removes the first-order error in the
/// stiffness. Measured against fine meshes, it is the same for both contacts, and less where the cells
/// average their change of volume.
double edge_reach(const Body& body) {
  return body.model == material::StressState::plane_stress ? 0.25 : 0.14;
}

std::size_t nearest(const std::vector<double>& lines, double coordinate) {
  return std::ranges::min_element(lines, {}, [&](double line) { return std::abs(line - coordinate); }) -
         lines.begin();
}

/// Lines from `start` to `end`, in either direction, whose spacing grows from `size`; `start` itself is left
/// out.
std::vector<double> graded_lines(double start, double end, double size) {
  std::vector<double> lines;
  double length = 0;
  while (length + size / 2 < std::abs(end - start)) lines.push_back(length += size *= growth);
  for (double& line : lines) line = std::lerp(start, end, line / length);
  return lines;
}

/// Even lines that cover `low` to `high` with a margin, and graded ones from there to 0 and `length`.
std::vector<double> axis_lines(double length, double cell_size, double low, double high) {
  const double cells = std::max(2.0, std::round(length / cell_size));
  const double size = length / cells;
  const int first = static_cast<int>(std::max(0.0, std::floor(low / size) - 1));
  const int last = static_cast<int>(std::min(cells, std::ceil(high / size) + 1));
  std::vector<double> lines = graded_lines(first * size, 0, size);
  std::ranges::reverse(lines);
  for (int i = first; i <= last; ++i) lines.push_back(length * (i / cells));
  for (const double line : graded_lines(lines.back(), length, size)) lines.push_back(line);
  return lines;
}

/// Lines on the image planes, where a plane in the middle of a cell would miss the curve of the displacement,
/// and on the outermost of `low`, `high` and the body's faces; even between those and graded beyond.
std::vector<double> lines_on_planes(double length, double cell_size, double low, double high,
                                    std::span<const Probe> probes) {
  std::vector<double> anchors;
  anchors.reserve(probes.size() + 1);
  for (const Probe& probe : probes) anchors.push_back(probe.center[1]);
  std::ranges::sort(anchors);
  low = low < cell_size / 2 ? 0 : low;
  high = high > length - cell_size / 2 ? length : high;
  std::erase_if(anchors, [&](double anchor) { return anchor > high - cell_size / 2; });
  anchors.push_back(high);

  std::vector<double> lines = graded_lines(low, 0, cell_size / growth);
  std::ranges::reverse(lines);
  lines.push_back(low);
  for (const double anchor : anchors) {
    const double start = lines.back();
    if (anchor < high && anchor - start < cell_size / 2) continue;
    const int cells = std::max(1, static_cast<int>(std::ceil((anchor - start) / cell_size - 0.15)));
    for (int i = 1; i <= cells; ++i) lines.push_back(std::lerp(start, anchor, 1.0 * i / cells));
  }
  for (const double line : graded_lines(high, length, cell_size / growth)) lines.push_back(line);
  return lines;
}

/// The nodes of the top face that a probe holds.
struct Footprint {
  std::vector<bool> touched;
  double stiffness_error = 0;
};

/// An edge that falls between two lines holds a share of the nodes on the outer one, evenly spread. The
/// stiffness is linear in that share, to within a tenth of a cell's worth.
Footprint footprint_of(const fem::Axes& lines, const Body& body, const Probe& probe) {
  const int axes = body.dimension() - 1;
  // For each axis and side: the nearest line, and how far outside it the contact should end, in mm.
  std::array<std::array<int, 2>, 2> last{};
  std::array<std::array<double, 2>, 2> beyond{};
  for (int axis = 0; axis < axes; ++axis) {
    const std::vector<double>& along = lines[axis];
    for (const int side : {0, 1}) {
      const double outward = 2 * side - 1;
      const double edge = probe.center[axis] + outward * probe.width[axis] / 2;
      const std::size_t line = std::clamp<std::size_t>(nearest(along, edge), 1, along.size() - 2);
      const double wanted = edge - outward * edge_reach(body) * (along[line + 1] - along[line - 1]) / 2;
      last[axis][side] = static_cast<int>(nearest(along, wanted));
      if (edge > along.front() && edge < along.back())
        beyond[axis][side] = outward * (wanted - along[last[axis][side]]);
    }
  }

  const std::array<int, 2> stride = {1, static_cast<int>(lines[0].size())};
  Footprint footprint{std::vector<bool>(lines[0].size() * (axes == 2 ? lines[1].size() : 1))};
  for (int j = last[1][0]; j <= last[1][1]; ++j) {
    for (int i = last[0][0]; i <= last[0][1]; ++i) footprint.touched[j * stride[1] + i] = true;
  }
  for (int axis = 0; axis < axes; ++axis) {
    const int other = 1 - axis;
    const int count = last[other][1] - last[other][0] + 1;
    for (const int side : {0, 1}) {
      const bool grows = beyond[axis][side] > 0;
      const int line = last[axis][side];
      const int next = line + (grows == (side == 1) ? 1 : -1);
      double left = std::abs(beyond[axis][side]);
      if (count > 2 && next >= 0 && next < lines[axis].size()) {
        const double per_node = std::abs(lines[axis][next] - lines[axis][line]) / count;
        const int changed = std::min(count / 2, static_cast<int>(std::lround(left / per_node)));
        for (int k = 0; k < changed; ++k) {
          const int place = last[other][0] + (2 * k + 1) * count / (2 * changed);
          footprint.touched[(grows ? next : line) * stride[axis] + place * stride[other]] = grows;
        }
        left -= changed * per_node;
      }
      // A punch's stiffness goes by about the root of its width.
      footprint.stiffness_error += (grows ? -left : left) / probe.width[axis] / 2;
    }
  }
  return footprint;
}

}  // namespace

fem::Axes box_lines(const Body& body, std::span<const Probe> probes, double cell_size,
                    const std::optional<Extent>& view) {
  fem::Axes axes;
  for (int axis = 0; axis < body.dimension(); ++axis) {
    const double length = body.size[axis];
    const bool is_depth = axis == body.dimension() - 1;
    std::vector<double> wanted;
    for (const Probe& probe : is_depth ? std::span<const Probe>() : probes) {
      for (const double side : {-1.0, 1.0}) {
        const double edge = probe.center[axis] + side * probe.width[axis] / 2;
        if (edge > 0 && edge < length) wanted.push_back(edge - side * edge_reach(body) * cell_size);
      }
    }
    double low = view && !is_depth ? view->low[axis] : 0;
    double high = view ? view->high[axis] : length;
    for (const double edge : wanted) {
      low = std::min(low, edge);
      high = std::max(high, edge);
    }
    const auto is_elsewhere = [&](const Probe& probe) { return probe.center[1] != probes[0].center[1]; };
    if (view && axis == 1 && !is_depth && std::ranges::any_of(probes, is_elsewhere)) {
      for (const Probe& probe : probes) {
        if (probe.center[1] <= probe.width[1] / 2) low = 0;
        if (probe.center[1] >= length - probe.width[1] / 2) high = length;
      }
      axes.push_back(lines_on_planes(length, cell_size, low, high, probes));
      continue;
    }
    if (!is_depth && body.base == Contact::sliding) wanted.push_back(length / 2);

    std::vector<double>& lines = axes.emplace_back(axis_lines(length, cell_size, low, high));
    std::map<std::size_t, std::vector<double>> moves;
    for (const double coordinate : wanted) moves[nearest(lines, coordinate)].push_back(coordinate);
    for (const auto& [line, coordinates] : moves) {
      if (line == 0 || line == lines.size() - 1) continue;
      const double moved =
          std::reduce(coordinates.begin(), coordinates.end()) / static_cast<double>(coordinates.size());
      lines[line] = std::max(moved, lines[line - 1] + cell_size / 4);
    }
  }
  return axes;
}

BoxSupports box_supports(const fem::Axes& lines, const Body& body, const Probe& probe) {
  const int dimension = body.dimension();
  const int depth = dimension - 1;
  const int row = static_cast<int>(lines[0].size());
  const int face = row * (dimension == 3 ? static_cast<int>(lines[1].size()) : 1);
  const int base = face * (static_cast<int>(lines[depth].size()) - 1);

  const Footprint footprint = footprint_of(lines, body, probe);
  BoxSupports supports{.stiffness_error = footprint.stiffness_error};
  for (int node = 0; node < face; ++node) {
    const bool touched = footprint.touched[node];
    if (touched) supports.pressed.push_back(node * dimension + depth);
    supports.fixed.push_back((base + node) * dimension + depth);
    for (int axis = 0; axis < depth; ++axis) {
      if (touched && probe.contact == Contact::bonded) supports.fixed.push_back(node * dimension + axis);
      if (body.base == Contact::bonded) supports.fixed.push_back((base + node) * dimension + axis);
    }
  }
  if (body.base == Contact::sliding) {
    const int middle_row =
        base + (dimension == 3 ? row * static_cast<int>(nearest(lines[1], body.size[1] / 2)) : 0);
    const int center = middle_row + static_cast<int>(nearest(lines[0], body.size[0] / 2));
    for (int axis = 0; axis < depth; ++axis) supports.fixed.push_back(center * dimension + axis);
    // Between sliding faces a block could still spin.
    if (dimension == 3 && probe.contact == Contact::sliding)
      supports.fixed.push_back(middle_row * dimension + 1);
  }
  return supports;
}

}  // namespace palpate::inverse
