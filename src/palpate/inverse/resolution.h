#pragma once

#include <vector>

#include "palpate/inverse/noise.h"

namespace palpate::inverse {

/// The cell size that the data support, in mm.
double choose_cell_size(const Study& study, const std::vector<Noise>& noise,
                        Behavior behavior = Behavior::linear);

/// Sizes that halve down to `finest`, from the coarsest that still shows the view.
std::vector<double> cell_sizes_down_to(const Study& study, double finest);

/// For quick fits of other readings of the study.
double cell_size_for_trials(const Study& study, double finest);

}  // namespace palpate::inverse
