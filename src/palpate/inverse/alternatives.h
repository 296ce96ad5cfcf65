#pragma once

#include <string>
#include <vector>

#include "palpate/core/progress.h"
#include "palpate/inverse/fit.h"

namespace palpate::inverse {

/// In the natural logarithm of the odds. It is this large because a coarse mesh's errors are far from
/// independent.
inline constexpr double decisive_length = 100;

/// For each reading of one set of data, roughly minus its log evidence, from a linear fit on a coarse mesh.
/// It is infinite if the fit fails.
std::vector<double> description_lengths(const std::vector<Study>& readings, double cell_size,
                                        const Progress& progress);

/// Fits, on a coarse mesh, the study with each of the usual mistakes undone. Returns the advice for the one
/// that explains the data decisively better than the study as written, or nothing.
std::string better_reading(const Study& study, const Fit& fit, const Progress& progress);

}  // namespace palpate::inverse
