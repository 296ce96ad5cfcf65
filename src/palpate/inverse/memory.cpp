#include "palpate/inverse/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

/// The machine's, or less under `ulimit -v`.
double memory_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
                  static_cast<double>(limit.rlim_cur));
}

}  // namespace

double factor_bytes(int dimension, double nodes, double unknowns_per_node) {
  // The fill of nested dissection, and the largest fronts beside it.
  const double entries =
      dimension == 2 ? nodes * (3.9 * std::log2(nodes) + 8) : 13 * std::pow(nodes, 4.0 / 3);
  return sizeof(double) * unknowns_per_node * unknowns_per_node * entries;
}

double factor_bytes(std::vector<double> sides, double unknowns_per_node) {
  if (sides.size() == 2) return factor_bytes(2, sides[0] * sides[1], unknowns_per_node);
  // A slab is cut as a plane is, until cubes are left.
  std::ranges::sort(sides);
  const double cubes = sides[1] * sides[2] / (sides[0] * sides[0]);
  return cubes * factor_bytes(3, std::pow(sides[0], 3), unknowns_per_node) *
         (1 + 0.6 * std::log2(sides[1] / sides[0]));
}

bool fits_in_memory(double bytes) { return bytes <= 0.8 * memory_bytes(); }

void require_memory(double cell_size, const std::function<double(double)>& bytes_at) {
  if (fits_in_memory(bytes_at(cell_size))) return;
  double fitting = std::pow(10, std::floor(std::log10(cell_size)));
  while (!fits_in_memory(bytes_at(fitting)) && std::isfinite(fitting))
    fitting += std::pow(10, std::floor(std::log10(fitting) + 1e-9) - 1);
  throw InputError(
      "cells of {:g} mm would need about {:.3g} GB of memory, and this machine allows {:.3g} GB; cells of "
      "{:.2g} mm would fit",
      cell_size, bytes_at(cell_size) / 1e9, memory_bytes() / 1e9, fitting);
}

void require_memory(const Study& study, double cell_size, std::size_t variables, std::size_t steps) {
  const int dimension = study.body ? study.body->dimension() : 2;
  Extent fine = measured_extent(study);
  for (const Acquisition& acquisition : study.acquisitions) {
    for (int axis = 0; study.body && acquisition.probe && axis < dimension - 1; ++axis) {
      const Probe& probe = *acquisition.probe;
      fine.low[axis] = std::min(fine.low[axis], std::max(0.0, probe.center[axis] - probe.width[axis] / 2));
      fine.high[axis] = std::max(
          fine.high[axis], std::min(study.body->size[axis], probe.center[axis] + probe.width[axis] / 2));
    }
  }
  const bool has_mesh = study.body && study.body->mesh;
  require_memory(cell_size, [&](double size) {
    double nodes = has_mesh ? study.body->mesh->node_count() * std::pow(cell_size / size, dimension) : 1;
    for (int axis = 0; !has_mesh && axis < dimension; ++axis)
      nodes *= (fine.high[axis] - fine.low[axis]) / size + 5;
    const double fields = study.uniform ? 0 : static_cast<double>(variables);
    return static_cast<double>(steps) * factor_bytes(dimension, nodes, dimension) +
           (study.uniform ? 0 : factor_bytes(dimension, nodes, 2 * dimension + fields));
  });
}

}  // namespace palpate::inverse
