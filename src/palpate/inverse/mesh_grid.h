#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/problem.h"
#include "palpate/inverse/solid.h"

// A study's mesh and regular grids.
namespace palpate::inverse {

/// The mesh's own cell size, after coarser ones if it is a large grid.
std::vector<double> mesh_cell_sizes(const Study& study);

/// The study's mesh; if it is a grid, with only the lines that this cell size needs.
fem::Mesh coarsened(const Study& study, double cell_size);

/// A value for each cell of a mesh, as a level of a field: exact for a grid, and otherwise at half the cell
/// size.
Field::Level level_of_cells(const Problem& problem, std::span<const double> values);

}  // namespace palpate::inverse
