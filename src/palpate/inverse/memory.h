#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "palpate/inverse/study.h"

namespace palpate::inverse {

/// Roughly the peak of a sparse factorisation on a grid with this many unknowns at each node, in bytes.
double factor_bytes(int dimension, double nodes, double unknowns_per_node);
/// The same for a box with this many nodes along each side.
double factor_bytes(std::vector<double> sides, double unknowns_per_node);

bool fits_in_memory(double bytes);

/// Throws InputError, with the cell size that would fit, if `bytes_at(cell_size)` exceeds the machine's
/// memory.
void require_memory(double cell_size, const std::function<double(double)>& bytes_at);

/// The same for a fit of the study with this many variables and states of equilibrium.
void require_memory(const Study& study, double cell_size, std::size_t variables, std::size_t steps);

}  // namespace palpate::inverse
