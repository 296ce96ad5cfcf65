#pragma once

#include <span>
#include <vector>

#include "palpate/fem/domain.h"

namespace palpate::inverse {

/// Two parts of a body that share a face.
struct Link {
  int first;
  int second;
  /// Face area over distance, in those of a regular cell: the squared difference times this is ∫ |gradient|².
  double conductance;
};

/// One part for each cell.
std::vector<int> each_cell(const fem::Domain& domain);

/// `part_of_cell` may be -1 for a cell that is in no part.
std::vector<Link> find_links(const fem::Domain& domain, std::span<const int> part_of_cell, double cell_size);

/// Gives half of each link's value, times its conductance, to each of its parts.
std::vector<double> shared_between_parts(const std::vector<Link>& links, std::span<const double> values,
                                         std::size_t parts);

/// Each part's share of ∫ |gradient|² of a field: in a regular mesh, the square of its change from one cell
/// to the next.
std::vector<double> roughness(const std::vector<Link>& links, std::span<const double> field);

/// Values of the parts after they have diffused along the links; each pass spreads them by half a cell.
std::vector<double> smoothed(const std::vector<Link>& links, std::vector<double> values, int passes);

/// Interpolating between the cells' centres blurs as one pass of `smoothed` does. This undoes half of that in
/// advance, and never leaves the range of a cell's neighbours. Undoing all would show the fit's own
/// staircase.
std::vector<double> sharpened(const std::vector<Link>& links, const std::vector<double>& values);

}  // namespace palpate::inverse
