#pragma once

#include <vector>

#include "palpate/inverse/fit.h"
#include "palpate/inverse/map_grid.h"

namespace palpate::inverse {

/// What a point went through.
struct Experience {
  /// The largest I1 - 3 in states that are nearer to uniaxial compression, and to tension.
  double compression = 0;
  double tension = 0;

  /// Whether a uniaxial test to this nominal strain stays within that.
  bool covers(double strain) const;
  /// The nominal strain of the uniaxial test that goes as far: negative, or positive.
  double strain(bool in_tension) const;
};

/// One law for a whole part learns from its more strained cells too, so it has seen this quantile of what
/// they went through.
inline constexpr double share_seen_by_one_law = 0.9;

/// For each cell, over all steps.
std::vector<Experience> find_experience(const Fit& fit);

/// The length of the longest record, in s; 0 without memory.
double duration_of(const Problem& problem);

/// Virtual tests of the result's solid at each point: adds the secant and relaxation moduli, where they are
/// extrapolated, the maps of nonlinearity and relaxation, and each point's curves.
void add_law_maps(const Study& study, const Fit& fit, const MapGrid& grid, Reconstruction& result);

}  // namespace palpate::inverse
